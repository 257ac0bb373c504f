//! Decodes a text file: UTF-8, or whatever its byte order mark says.

/// The text, or why it is not text.
pub fn decode(bytes: &[u8]) -> Result<String, String> {
    let (text, encoding, has_errors) = encoding_rs::UTF_8.decode(bytes);
    if has_errors || text.contains('\0') {
        return Err(format!("it is not valid {} text; save it as UTF-8", encoding.name()));
    }
    Ok(text.into())
}

#[cfg(test)]
mod tests {
    use super::decode;

    #[test]
    fn reads_what_windows_saves() {
        for bytes in [&b"a:"[..], b"\xef\xbb\xbfa:", b"\xff\xfea\0:\0", b"\xfe\xff\0a\0:"] {
            assert_eq!(decode(bytes).unwrap(), "a:");
        }
    }

    #[test]
    fn refuses_broken_text() {
        assert!(decode(b"\xff\xfea\0:").unwrap_err().contains("UTF-16LE"));
        assert!(decode(b"caf\xe9").unwrap_err().contains("UTF-8"));
        assert!(decode(b"a\0:\0").unwrap_err().contains("save it as UTF-8"));
    }
}
