//! Decodes text files as people save them: UTF-8 or UTF-16, with or without a BOM.

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

/// The text, or why it is not text.
pub fn decode(bytes: &[u8]) -> Result<String, String> {
    let (encoding, bom_length) = Encoding::for_bom(bytes).unwrap_or(match bytes {
        [1..=255, 0, ..] => (UTF_16LE, 0),
        [0, 1..=255, ..] => (UTF_16BE, 0),
        _ => (UTF_8, 0),
    });
    encoding
        .decode_without_bom_handling_and_without_replacement(&bytes[bom_length..])
        .map(Into::into)
        .ok_or_else(|| format!("it is not valid {} text; save it as UTF-8", encoding.name()))
}

#[cfg(test)]
mod tests {
    use super::decode;

    #[test]
    fn reads_what_windows_saves() {
        for bytes in [&b"a:"[..], b"\xef\xbb\xbfa:", b"\xff\xfea\0:\0", b"\xfe\xff\0a\0:", b"a\0:\0"] {
            assert_eq!(decode(bytes).unwrap(), "a:");
        }
    }

    #[test]
    fn refuses_broken_text() {
        assert!(decode(b"\xff\xfea\0:").unwrap_err().contains("UTF-16LE"));
        assert!(decode(b"caf\xe9").unwrap_err().contains("UTF-8"));
    }
}
