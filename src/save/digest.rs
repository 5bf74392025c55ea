//! A hash of whatever can be serialized, the same on every platform.

use core::convert::identity;
use core::fmt::Error;

use serde::{Serialize, Serializer, ser};

#[derive(Default)]
pub(super) struct Digest(u64);

impl Digest {
    pub(super) fn finish(&self) -> u32 {
        let Self(hash) = self;
        (hash >> 32) as u32
    }

    #[inline]
    fn add(&mut self, word: u64) -> &mut Self {
        let Self(hash) = self;
        *hash = (hash.rotate_left(23) ^ word).wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        self
    }
}

/// Methods that each hash one number, and return the `$output` that `$finish` makes of the digest.
macro_rules! hash_words {
    ($output:ty, $finish:path; $($method:ident($($name:tt: $type:ty),*) = $word:expr;)+) => {$(
        #[inline]
        fn $method(self, $($name: $type),*) -> Result<$output, Error> {
            Ok(self.add($word as u64)).map($finish)
        }
    )+};
}

type Name = &'static str;

impl Serializer for &mut Digest {
    type Ok = ();
    type Error = Error;
    type SerializeSeq = Self;
    type SerializeTuple = Self;
    type SerializeTupleStruct = Self;
    type SerializeTupleVariant = Self;
    type SerializeMap = Self;
    type SerializeStruct = Self;
    type SerializeStructVariant = Self;

    hash_words! {
        (), drop;
        serialize_bool(value: bool) = value;
        serialize_char(value: char) = value;
        serialize_i8(value: i8) = value;
        serialize_i16(value: i16) = value;
        serialize_i32(value: i32) = value;
        serialize_i64(value: i64) = value;
        serialize_i128(value: i128) = value ^ value >> 64;
        serialize_u8(value: u8) = value;
        serialize_u16(value: u16) = value;
        serialize_u32(value: u32) = value;
        serialize_u64(value: u64) = value;
        serialize_u128(value: u128) = value ^ value >> 64;
        // Only a whole number can be a handle, and the bits of a NaN differ between platforms.
        serialize_f32(value: f32) = value;
        serialize_f64(value: f64) = value;
        serialize_none() = 0;
        serialize_unit() = 0;
        serialize_unit_struct(_: Name) = 0;
        serialize_unit_variant(_: Name, variant: u32, _: Name) = variant;
    }

    hash_words! {
        Self, identity;
        serialize_seq(_: Option<usize>) = 0;
        serialize_tuple(_: usize) = 0;
        serialize_tuple_struct(_: Name, _: usize) = 0;
        serialize_tuple_variant(_: Name, variant: u32, _: Name, _: usize) = variant;
        serialize_map(_: Option<usize>) = 0;
        serialize_struct(_: Name, _: usize) = 0;
        serialize_struct_variant(_: Name, variant: u32, _: Name, _: usize) = variant;
    }

    fn serialize_str(self, text: &str) -> Result<(), Error> {
        self.serialize_bytes(text.as_bytes())
    }

    fn serialize_bytes(self, bytes: &[u8]) -> Result<(), Error> {
        self.collect_seq(bytes)
    }

    fn serialize_some<V: Serialize + ?Sized>(self, value: &V) -> Result<(), Error> {
        value.serialize(self.add(1))
    }

    fn serialize_newtype_struct<V: Serialize + ?Sized>(
        self,
        _: Name,
        value: &V,
    ) -> Result<(), Error> {
        value.serialize(self)
    }

    fn serialize_newtype_variant<V: Serialize + ?Sized>(
        self,
        _: Name,
        variant: u32,
        _: Name,
        value: &V,
    ) -> Result<(), Error> {
        value.serialize(self.add(variant.into()))
    }

    fn is_human_readable(&self) -> bool {
        false
    }
}

macro_rules! hash_members {
    ($($compound:ident: $($method:ident($($key:ty)?)),+;)+) => {$(
        impl ser::$compound for &mut Digest {
            type Ok = ();
            type Error = Error;

            $(fn $method<V: Serialize + ?Sized>(&mut self, $(_: $key,)? value: &V) -> Result<(), Error> {
                value.serialize(&mut **self)
            })+

            fn end(self) -> Result<(), Error> {
                self.serialize_unit()
            }
        }
    )+};
}

hash_members! {
    SerializeSeq: serialize_element();
    SerializeTuple: serialize_element();
    SerializeTupleStruct: serialize_field();
    SerializeTupleVariant: serialize_field();
    SerializeMap: serialize_key(), serialize_value();
    SerializeStruct: serialize_field(Name);
    SerializeStructVariant: serialize_field(Name);
}
