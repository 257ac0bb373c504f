//! Turns a source into the two handles on it.

use std::rc::Rc;

use futures::FutureExt;
use futures::future::join_all;

use super::failure::Read;
use super::reader::Reader;
use super::source::Source;
use super::writer::Writer;
use crate::model::ObjectRef;

/// Discovers the types and hands out the two handles. A [`Reader`] cannot be turned into a [`Writer`].
///
/// `expected` are read beside discovery, which saves a round trip if they then turn out to be needed.
pub async fn open(source: Source, expected: &[ObjectRef]) -> Read<(Reader, Writer)> {
    let source = Rc::new(source);
    let mut reader = Reader::new(source.clone(), Rc::default());
    let head_start = join_all(expected.iter().map(|id| reader.get(id)));
    let (discovery, _) = tokio::try_join!(source.discover(), head_start.map(Ok))?;
    reader.discovery = Rc::new(discovery);
    Ok((reader, Writer::new(source)))
}
