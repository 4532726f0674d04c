//! Things filed by an object's name and then by its namespace, as one name can be in very many of them.

use foldhash::HashMap;

use crate::model::Object;

pub struct Places<'a, T>(HashMap<&'a str, HashMap<Option<&'a str>, Vec<T>>>);

impl<T> Default for Places<'_, T> {
    fn default() -> Self {
        Places(HashMap::default())
    }
}

impl<'a, T: Copy> Places<'a, T> {
    pub fn add(&mut self, name: &'a str, namespace: Option<&'a str>, thing: T) {
        self.0.entry(name).or_default().entry(namespace).or_default().push(thing);
    }

    /// Those of this name, in any namespace.
    pub fn named(&self, name: &str) -> impl Iterator<Item = T> {
        self.0.get(name).into_iter().flat_map(|spaces| spaces.values().flatten().copied())
    }

    /// Those of its name that may be in its namespace.
    pub fn near(&self, object: &Object) -> Vec<T> {
        let (Some(namespace), Some(spaces)) = (object.namespace.as_deref(), self.0.get(object.name.as_str())) else {
            return self.named(&object.name).collect();
        };
        let spaces: &HashMap<Option<&str>, Vec<T>> = spaces;
        [Some(namespace), None].iter().filter_map(|namespace| spaces.get(namespace)).flatten().copied().collect()
    }
}
