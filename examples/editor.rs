//! A scene tree with undo and redo. A deleted node is detached, so undo brings it back under the
//! same handle, and nothing that names it needs mending.

use std::collections::VecDeque;

use spawnpool::{Arena, Handle};

const HISTORY: usize = 50;

#[derive(Clone, Debug, Default, PartialEq)]
struct Node {
    label: u32,
    parent: Handle<Node>,
    children: Vec<Handle<Node>>,
}

/// `place` is a position among the parent's children.
enum Edit {
    /// Brings in a subtree whose handles are detached. Its root comes first.
    Add {
        nodes: Vec<(Handle<Node>, Node)>,
        place: usize,
    },
    Delete {
        root: Handle<Node>,
    },
    Move {
        node: Handle<Node>,
        parent: Handle<Node>,
        place: usize,
    },
}

#[derive(Default)]
struct Editor {
    scene: Arena<Node>,
    undos: VecDeque<Edit>,
    redos: Vec<Edit>,
}

impl Editor {
    fn edit(&mut self, edit: Edit) {
        while let Some(abandoned) = self.redos.pop() {
            self.discard(abandoned);
        }
        let undo = self.apply(edit);
        self.undos.push_back(undo);
        if self.undos.len() > HISTORY {
            let oldest = self.undos.pop_front().expect("the history is full");
            self.discard(oldest);
        }
    }

    /// Returns whether there was anything to undo.
    fn undo(&mut self) -> bool {
        let Some(undo) = self.undos.pop_back() else { return false };
        let redo = self.apply(undo);
        self.redos.push(redo);
        true
    }

    fn redo(&mut self) -> bool {
        let Some(redo) = self.redos.pop() else { return false };
        let undo = self.apply(redo);
        self.undos.push_back(undo);
        true
    }

    /// Makes a change, and returns the one that takes it back.
    fn apply(&mut self, edit: Edit) -> Edit {
        match edit {
            Edit::Add { nodes, place } => {
                let (root, Node { parent, .. }) = nodes[0];
                for (handle, node) in nodes {
                    self.scene.reattach(handle, node).expect("the history kept it detached");
                }
                self.scene[parent].children.insert(place, root);
                Edit::Delete { root }
            }
            Edit::Delete { root } => {
                let place = self.unlink(root);
                let mut nodes = Vec::new();
                let mut waiting = vec![root];
                while let Some(handle) = waiting.pop() {
                    let node = self.scene.detach(handle).expect("a live node's children are live");
                    waiting.extend(&node.children);
                    nodes.push((handle, node));
                }
                Edit::Add { nodes, place }
            }
            Edit::Move { node, parent, place } => {
                let old_place = self.unlink(node);
                let old_parent = std::mem::replace(&mut self.scene[node].parent, parent);
                self.scene[parent].children.insert(place, node);
                Edit::Move { node, parent: old_parent, place: old_place }
            }
        }
    }

    /// Takes a node out of its parent's children, and returns the place that it had.
    fn unlink(&mut self, node: Handle<Node>) -> usize {
        let parent = self.scene[node].parent;
        let siblings = &mut self.scene[parent].children;
        let place = siblings.iter().position(|&own| own == node).expect("its parent lists it");
        siblings.remove(place);
        place
    }

    /// Frees the slots of nodes that nothing can bring back any more.
    fn discard(&mut self, edit: Edit) {
        if let Edit::Add { nodes, .. } = edit {
            for (handle, _) in nodes {
                self.scene.forget(handle).expect("the history kept it detached");
            }
        }
    }

    fn is_within(&self, node: Handle<Node>, ancestor: Handle<Node>) -> bool {
        let parent = |&node: &Handle<Node>| self.scene.get(node).map(|node| node.parent);
        std::iter::successors(Some(node), parent).any(|own| own == ancestor)
    }
}

// The rest is a user who edits at random, and the checks on the result.

const MOST_NODES: usize = 200;

fn random_edit(editor: &mut Editor, rng: &mut fastrand::Rng) -> Edit {
    let mut pick =
        || editor.scene.handles().nth(rng.usize(..editor.scene.len())).unwrap_or_default();
    let [node, parent] = [pick(), pick()];
    let is_root = editor.scene[node].parent.is_null();
    let is_full = editor.scene.len() >= MOST_NODES;
    if !is_root && (is_full || rng.u8(..16) == 0) {
        Edit::Delete { root: node }
    } else if !editor.is_within(parent, node) && rng.u8(..3) == 0 {
        Edit::Move { node, parent, place: 0 }
    } else if is_full {
        Edit::Delete { root: editor.scene[node].children[0] }
    } else {
        let new = Node { label: rng.u32(..), parent, children: Vec::new() };
        Edit::Add { nodes: vec![(editor.scene.reserve_handle(), new)], place: 0 }
    }
}

/// Undoes one edit, and checks the scene against a copy from before that edit.
fn undo_and_check(editor: &mut Editor, past: &mut Vec<Arena<Node>>) -> bool {
    let is_undone = editor.undo();
    if is_undone {
        let before = past.pop().expect("there is a copy for each edit");
        assert!(editor.scene.iter().eq(&before));
        // The copy's handles were kept outside the scene, as a selection's would be.
        assert!(before.handles().all(|kept| editor.scene[kept] == before[kept]));
    }
    is_undone
}

fn main() {
    let mut rng = fastrand::Rng::with_seed(1);
    let mut editor = Editor::default();
    let mut past = Vec::new();
    editor.scene.insert(Node::default());

    println!("  step  nodes  slots");
    for step in 1..=10_000 {
        let before = editor.scene.clone();
        match rng.u8(..8) {
            0 => _ = undo_and_check(&mut editor, &mut past),
            1 => past.extend(editor.redo().then_some(before)),
            _ => {
                let edit = random_edit(&mut editor, &mut rng);
                editor.edit(edit);
                past.push(before);
            }
        }
        past.drain(..past.len() - editor.undos.len());
        // Only an edit in the history, or the one being made, can hold a slot beyond the scene's.
        assert!(editor.scene.slot_count() <= MOST_NODES + HISTORY + 1);
        if step % 2000 == 0 {
            println!("{step:6}  {:5}  {:5}", editor.scene.len(), editor.scene.slot_count());
        }
    }

    let mut undone = 0;
    while undo_and_check(&mut editor, &mut past) {
        undone += 1;
    }
    assert_eq!(editor.redos.len(), HISTORY);
    println!("undid the last {undone} edits, and each restored its scene exactly");
}

#[test]
fn undo_restores_each_scene_and_the_slot_count_stays_flat() {
    main();
}
