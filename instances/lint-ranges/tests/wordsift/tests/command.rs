use std::io::Write;
use std::process::{Command, Stdio};

/// The exit status and the output.
fn lint(flags: &[&str], text: &str) -> (i32, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_wordsift"));
    let mut child = command.args(flags).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    // The program may refuse its flags without reading.
    let _ = child.stdin.take().unwrap().write_all(text.as_bytes());
    let output = child.wait_with_output().unwrap();
    (output.status.code().unwrap(), String::from_utf8(output.stdout).unwrap())
}

#[test]
fn prints_a_line_for_each_finding() {
    assert_eq!(lint(&[], "Fine.\nThe the end."), (1, "2: \"the\" is repeated\n".to_string()));
}

#[test]
fn refuses_an_unknown_flag() {
    assert_eq!(lint(&["--loud"], "Fine.").0, 2);
}

#[test]
fn json_has_one_object_for_each_finding() {
    let (status, output) = lint(&["--json"], "It is very very good.");
    assert_eq!((status, output.lines().count()), (1, 2));
    assert!(output.lines().all(|line| line.starts_with('{') && line.ends_with('}')), "{output}");
}

#[test]
fn columns_count_characters() {
    let output = lint(&["--json"], "Café, très très bon").1.replace(' ', "");
    assert!(output.contains("\"column\":12"), "{output}");
}
