//! Lets minutes pass in an instant. The plugin's clock jumps ahead, and so does every time written after the jump.

use jiff::{SignedDuration, Timestamp};
use serde_json::Value;

use crate::support::eventually;

/// When each jump was, and its minutes.
#[derive(Clone, Default)]
pub struct Jumps(Vec<(Timestamp, i64)>);

impl Jumps {
    /// It waits for the next second, since Kubernetes rounds its times down.
    pub fn and(mut self, minutes: i64) -> Self {
        let at = Timestamp::from_second(Timestamp::now().as_second() + 1).unwrap();
        eventually("the second is over", || Timestamp::now() >= at);
        self.0.push((at, minutes));
        self
    }

    pub fn last(&self) -> Timestamp {
        self.0.last().map(|(at, _)| *at).unwrap_or_default()
    }

    pub fn minutes_until(&self, time: Timestamp) -> i64 {
        self.0.iter().filter(|(at, _)| *at <= time).map(|(_, minutes)| minutes).sum()
    }

    pub fn shifted(&self, time: Timestamp) -> Timestamp {
        time + SignedDuration::from_mins(self.minutes_until(time))
    }

    pub fn shift_all(&self, value: &mut Value) {
        match value {
            Value::Array(items) => items.iter_mut().for_each(|it| self.shift_all(it)),
            Value::Object(fields) => fields.values_mut().for_each(|it| self.shift_all(it)),
            Value::String(text) => {
                if let Ok(time) = text.parse::<Timestamp>() {
                    *text = self.shifted(time).to_string();
                }
            }
            _ => {}
        }
    }
}
