//! Shares one computation among all who ask for it, even while it is still running.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use tokio::sync::OnceCell;

pub struct Memo<T>(RefCell<HashMap<String, Rc<OnceCell<T>>>>);

impl<T> Default for Memo<T> {
    fn default() -> Self {
        Self(RefCell::default())
    }
}

impl<T: Clone> Memo<T> {
    pub async fn get<F: Future<Output = T>>(&self, key: String, compute: impl FnOnce() -> F) -> T {
        let cell = self.0.borrow_mut().entry(key).or_default().clone();
        // Boxed, so that the many callers who only find the result do not each carry room for the work.
        cell.get_or_init(|| Box::pin(compute())).await.clone()
    }

    pub fn has(&self, key: &str) -> bool {
        self.0.borrow().contains_key(key)
    }

    pub fn len(&self) -> usize {
        self.0.borrow().len()
    }

    pub fn put(&self, key: String, value: T) {
        self.0.borrow_mut().insert(key, Rc::new(OnceCell::new_with(Some(value))));
    }
}
