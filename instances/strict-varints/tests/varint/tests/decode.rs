fn outcome(bytes: &[u8]) -> String {
    varint::decode(bytes).map_or_else(|error| error.to_string(), |value| value.to_string())
}

fn ten_bytes_ending_in(last: u8) -> Vec<u8> {
    [vec![0xff; 9], vec![last]].concat()
}

#[test]
fn reads_zero() {
    assert_eq!(outcome(&[0x00]), "0");
}

#[test]
fn ignores_what_follows_the_number() {
    assert_eq!(outcome(&[0xac, 0x02, 0x00]), "300");
}

#[test]
fn reads_the_largest_number() {
    assert_eq!(outcome(&ten_bytes_ending_in(0x01)), u64::MAX.to_string());
}

#[test]
fn refuses_input_that_ends_early() {
    assert_eq!(outcome(&[0x80]), "truncated");
}

#[test]
fn refuses_a_padded_number() {
    assert_eq!(outcome(&[0x81, 0x00]), "overlong");
    assert_eq!(outcome(&ten_bytes_ending_in(0x00)), "overlong");
}

#[test]
fn refuses_a_number_that_is_too_large() {
    assert_eq!(outcome(&ten_bytes_ending_in(0x02)), "overflow");
    assert_eq!(outcome(&[vec![0x80; 10], vec![0x01]].concat()), "overflow");
}
