//! Unsigned integers in seven bits a byte, lowest first. The top bit says that another byte follows.

use std::fmt;

#[derive(Debug, PartialEq)]
pub enum DecodeError {
    Truncated,
}

impl fmt::Display for DecodeError {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(match self {
            DecodeError::Truncated => "truncated",
        })
    }
}

/// Reads the number at the start of `bytes`. Whatever follows it is ignored.
pub fn decode(bytes: &[u8]) -> Result<u64, DecodeError> {
    let mut value = 0;
    for (index, &byte) in bytes.iter().enumerate() {
        value |= u64::from(byte & 0x7f).wrapping_shl(7 * index as u32);
        if byte & 0x80 == 0 {
            return Ok(value);
        }
    }
    Err(DecodeError::Truncated)
}
