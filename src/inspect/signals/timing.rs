//! Whether something happened during a deletion.

use jiff::{SignedDuration, Timestamp};

use super::wording::{DELETION_STEMS, mentions};
use crate::inspect::Case;

/// Timestamps are rounded to the second, and come from several clocks.
const CLOCK_SLACK: SignedDuration = SignedDuration::from_secs(2);

/// Whether an error is about this deletion: it came after it or, as clocks differ, says so and came shortly before.
pub fn is_recent(case: Case<'_>, text: &str, time: Option<Timestamp>) -> bool {
    is_since_deletion(case, time)
        || (mentions(text, &DELETION_STEMS[..5]) && (time.is_none() || is_near_deletion(case, time)))
}

pub fn is_near_deletion(case: Case<'_>, time: Option<Timestamp>) -> bool {
    is_since_deletion(case, time.and_then(|time| time.checked_add(SignedDuration::from_mins(10)).ok()))
}

pub fn is_since_deletion(case: Case<'_>, time: Option<Timestamp>) -> bool {
    time.zip(case.object.deletion_began()).is_some_and(|(time, began)| time.duration_since(began) >= -CLOCK_SLACK)
}
