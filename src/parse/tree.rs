//! A parsed document in two allocations. Every value has a digest, so comparing revisions skips all that is equal.

use anyhow::{Result, ensure};

use crate::model::{hash, hash_on, limits};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    Null,
    /// A number or a boolean.
    Literal,
    String,
    List,
    Map,
}

/// One value. Those inside it follow it, and so does their text.
#[derive(Clone, Copy, Debug)]
struct Cell {
    /// Of the key and the value. A null's is zero, like that of a value that is missing.
    digest: u64,
    /// This cell and all those inside it.
    cells: u32,
    key_bytes: u32,
    /// Where its key begins in the tree's text. A scalar's own text follows that.
    start: u32,
    of_type: Type,
}

#[derive(Clone, Debug, Default)]
pub struct Tree {
    cells: Vec<Cell>,
    text: String,
}

impl Tree {
    pub fn root(&self) -> Node<'_> {
        self.at(0)
    }

    /// Copies a value to the end, beside those that are there. Returns its place.
    pub fn append(&mut self, node: Node<'_>) -> usize {
        let (place, shift) = (self.cells.len(), (self.text.len() as u32).wrapping_sub(node.cell().start));
        let cells = node.tree.cells[node.index..node.next().index].iter();
        self.cells.extend(cells.map(|cell| Cell { start: cell.start.wrapping_add(shift), ..*cell }));
        self.text.push_str(&node.tree.text[node.start()..node.next().start()]);
        place
    }

    pub fn at(&self, place: usize) -> Node<'_> {
        Node { tree: self, index: place }
    }

    pub fn clear(&mut self) {
        self.cells.clear();
        self.text.clear();
    }

    pub fn room(&self) -> usize {
        self.text.capacity()
    }

    /// Becomes a copy of a value, in the memory that it has if that is enough.
    pub fn set(&mut self, node: Node<'_>) {
        let (cells, bytes) = node.size();
        self.clear();
        self.cells.reserve_exact(cells);
        self.text.reserve_exact(bytes);
        self.append(node);
    }
}

/// A value in a tree. One that is missing is null.
#[derive(Clone, Copy, Debug)]
pub struct Node<'a> {
    tree: &'a Tree,
    index: usize,
}

impl Default for Node<'_> {
    fn default() -> Self {
        static EMPTY: Tree = Tree { cells: Vec::new(), text: String::new() };
        EMPTY.root()
    }
}

/// The same value under the same key, whatever the order of members.
impl PartialEq for Node<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.digest() == other.digest()
    }
}

impl<'a> Node<'a> {
    pub fn of_type(self) -> Type {
        self.cell().of_type
    }

    pub fn exists(self) -> bool {
        self.of_type() != Type::Null
    }

    pub fn digest(self) -> u64 {
        self.cell().digest
    }

    /// Its name in the map that holds it.
    pub fn key(self) -> &'a str {
        &self.tree.text[self.start()..][..self.cell().key_bytes as usize]
    }

    /// A string, or a number or boolean as it is written.
    #[inline]
    pub fn text(self) -> Option<&'a str> {
        matches!(self.of_type(), Type::String | Type::Literal)
            .then(|| &self.tree.text[self.start() + self.cell().key_bytes as usize..self.next().start()])
    }

    #[inline]
    pub fn is(self, text: &str) -> bool {
        self.text() == Some(text)
    }

    #[inline(always)]
    pub fn get(self, key: &str) -> Node<'a> {
        // A plain loop is inlined, so that a constant key is compared without a call.
        let (cells, mut index) = (&self.tree.cells[..self.next().index], self.index + 1);
        while let Some(member) = cells.get(index) {
            if member.key_bytes as usize == key.len()
                && self.tree.text.as_bytes()[member.start as usize..].starts_with(key.as_bytes())
            {
                return Node { index, ..self };
            }
            index += member.cells as usize;
        }
        Node::default()
    }

    /// The items of a list, or the members of a map.
    #[inline]
    pub fn children(self) -> impl Iterator<Item = Node<'a>> + Clone {
        let (cells, mut next) = (&self.tree.cells[..self.next().index], self.index + 1);
        std::iter::from_fn(move || {
            let index = next;
            next += cells.get(index)?.cells as usize;
            Some(Node { index, ..self })
        })
    }

    pub fn sorted_members(self) -> Vec<Node<'a>> {
        let mut members: Vec<Node<'a>> = self.children().collect();
        members.sort_by_key(|member| member.key());
        members
    }

    /// How many values it is made of, and the bytes of their keys and texts.
    pub fn size(self) -> (usize, usize) {
        (self.cell().cells as usize, self.next().start() - self.start())
    }

    pub fn to_tree(self) -> Tree {
        let mut tree = Tree::default();
        tree.set(self);
        tree
    }

    #[inline]
    fn cell(self) -> &'a Cell {
        self.tree.cells.get(self.index).unwrap_or(&Cell {
            digest: 0,
            cells: 0,
            key_bytes: 0,
            start: 0,
            of_type: Type::Null,
        })
    }

    #[inline]
    fn start(self) -> usize {
        self.tree.cells.get(self.index).map_or(self.tree.text.len(), |cell| cell.start as usize)
    }

    /// The place after all that is inside this value.
    #[inline]
    fn next(self) -> Node<'a> {
        Node { index: self.index + self.cell().cells as usize, ..self }
    }
}

/// Takes a document's values in order. A member of a map is announced by its [`Builder::key`].
pub struct Builder {
    tree: Tree,
    /// The lists and maps whose end has not come yet.
    open: Vec<usize>,
    /// The length and hash of the next value's key.
    key: (u32, u64),
}

impl Builder {
    pub fn for_source(text: &str) -> Builder {
        let tree = Tree { cells: Vec::with_capacity(text.len() / 16), text: String::with_capacity(text.len()) };
        Builder { tree, open: Vec::with_capacity(16), key: (0, 0) }
    }

    /// The type of the list or map that takes the next value.
    pub fn holder(&self) -> Option<Type> {
        self.open.last().map(|cell| self.tree.cells[*cell].of_type)
    }

    pub fn depth(&self) -> usize {
        self.open.len()
    }

    #[inline(always)]
    pub fn key(&mut self, key: &str) {
        if !key.is_empty() {
            self.tree.text.push_str(key);
            self.key = (key.len() as u32, hash_on(0, key));
        }
    }

    #[inline(always)]
    pub fn scalar(&mut self, of_type: Type, text: &str) {
        let digest = if of_type == Type::Null { 0 } else { hash_on(self.seed(of_type), text) };
        self.push(of_type, digest);
        if of_type != Type::Null && !text.is_empty() {
            self.tree.text.push_str(text);
        }
        self.add_to_holder(digest);
    }

    #[inline]
    pub fn open(&mut self, of_type: Type) -> Result<()> {
        ensure!(self.depth() < limits::DEPTH, "nesting is deeper than the limit of {}", limits::DEPTH);
        self.open.push(self.tree.cells.len());
        self.push(of_type, self.seed(of_type));
        Ok(())
    }

    /// Ends the latest list or map, and returns it.
    #[inline]
    pub fn close(&mut self) -> Node<'_> {
        let Some(index) = self.open.pop() else { return Node::default() };
        let cells = (self.tree.cells.len() - index) as u32;
        let digest = hash(self.tree.cells[index].digest);
        self.tree.cells[index] = Cell { cells, digest, ..self.tree.cells[index] };
        self.add_to_holder(digest);
        Node { tree: &self.tree, index }
    }

    /// Adds a value of another tree, without its key.
    pub fn copy(&mut self, node: Node<'_>) -> Result<()> {
        match node.of_type() {
            of_type @ (Type::List | Type::Map) => {
                self.open(of_type)?;
                for child in node.children() {
                    self.key(child.key());
                    self.copy(child)?;
                }
                self.close();
            }
            of_type => self.scalar(of_type, node.text().unwrap_or_default()),
        }
        Ok(())
    }

    pub fn finish(self) -> Tree {
        self.tree
    }

    #[inline(always)]
    fn seed(&self, of_type: Type) -> u64 {
        self.key.1 ^ of_type as u64
    }

    #[inline(always)]
    fn push(&mut self, of_type: Type, digest: u64) {
        let (key_bytes, _) = std::mem::take(&mut self.key);
        let start = self.tree.text.len() as u32 - key_bytes;
        self.tree.cells.push(Cell { digest, cells: 1, key_bytes, start, of_type });
    }

    #[inline(always)]
    fn add_to_holder(&mut self, digest: u64) {
        if let Some(holder) = self.open.last().map(|cell| &mut self.tree.cells[*cell]) {
            holder.digest = match holder.of_type {
                Type::Map => holder.digest.wrapping_add(digest),
                _ => hash((holder.digest, digest)),
            };
        }
    }
}
