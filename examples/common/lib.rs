//! Reading files and reporting errors, for the examples that take input.

use std::error::Error;
use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::process::ExitCode;

use serde::de::DeserializeOwned;

pub type Result<T> = std::result::Result<T, Box<dyn Error>>;

const LARGEST_FILE_MIB: u64 = 16;

/// Reads a text file and parses it. An error starts with the file's name.
pub fn read<T>(path: &Path, parse: impl FnOnce(&str) -> Result<T>) -> Result<T> {
    let read_and_parse = || {
        let (mut bytes, limit) = (Vec::new(), LARGEST_FILE_MIB << 20);
        if File::open(path)?.take(limit + 1).read_to_end(&mut bytes)? as u64 > limit {
            return Err(format!("the file is larger than {LARGEST_FILE_MIB} MiB").into());
        }
        // This honours a byte-order mark, and so reads UTF-16 too.
        let (text, encoding, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
        if is_malformed {
            return Err(format!("the file is not {}: save it as UTF-8", encoding.name()).into());
        }
        parse(&text)
    };
    read_and_parse().map_err(|error| format!("{}: {error}", path.display()).into())
}

/// Parses JSON. An error names the key whose value is wrong.
pub fn from_json<T: DeserializeOwned>(json: &str) -> Result<T> {
    let mut input = serde_json::Deserializer::from_str(json);
    let value = serde_path_to_error::deserialize(&mut input)?;
    input.end()?;
    Ok(value)
}

/// One line of text from a file, with nothing in it that could steer a terminal.
pub fn printable(line: &str) -> String {
    line.replace(char::is_control, " ")
}

/// Prints an error as a sentence, where returning it from `main` would print its `Debug`.
pub fn exit_code(result: Result<()>) -> ExitCode {
    let Err(error) = result else { return ExitCode::SUCCESS };
    format!("error: {error}").lines().for_each(|line| eprintln!("{}", printable(line)));
    ExitCode::FAILURE
}
