//! Checks the prose on standard input. Exits with 1 when there are findings, and with 2 on bad usage.

mod rules;

use std::io::{stdin, Read};
use std::process::exit;

fn main() {
    let mut text = String::new();
    stdin().read_to_string(&mut text).expect("the input must be UTF-8");
    if let Some(flag) = std::env::args().nth(1) {
        eprintln!("unknown flag {flag}");
        exit(2);
    }
    let findings = rules::check(&text);
    for finding in &findings {
        println!("{}: {}", finding.line, finding.message);
    }
    exit(i32::from(!findings.is_empty()));
}
