// Prints the checksums of the wasm build whose path is the first argument.
import { readFileSync } from "node:fs";

const { instance } = await WebAssembly.instantiate(readFileSync(process.argv[2]));
for (const seed of [1, 2, 3]) {
  console.log(BigInt.asUintN(64, instance.exports.checksum(seed)).toString());
}
