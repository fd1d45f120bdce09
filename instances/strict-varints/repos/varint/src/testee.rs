//! The program that the conformance runner drives: `testee decode HEX` prints one line.

fn from_hex(hex: &str) -> Option<Vec<u8>> {
    (0..hex.len()).step_by(2).map(|at| u8::from_str_radix(hex.get(at..at + 2)?, 16).ok()).collect()
}

fn main() {
    let args: Vec<String> = std::env::args().skip(1).collect();
    let bytes = match args.as_slice() {
        [command, hex] if command == "decode" => from_hex(hex),
        _ => None,
    };
    match bytes.map(|bytes| varint::decode(&bytes)) {
        Some(Ok(value)) => println!("ok {value}"),
        Some(Err(_)) => println!("fail"),
        None => println!("usage: testee decode HEX"),
    }
}
