//! The CPS of the lifted methods.

use jarpress_ir::Function;
use jarpress_ir::entity::EntityRef;
use rayon::prelude::*;

use crate::{Balance, MethodId};

/// The bodies of lifted methods. A method that has code but no entry here is frozen: it keeps its bytecode, and what
/// that refers to may be renamed but not reshaped.
#[derive(Clone, Debug, Default)]
pub struct Bodies {
    functions: Vec<Option<Box<Function>>>,
}

impl Bodies {
    /// A method's body, if it is lifted.
    pub fn get(&self, method: MethodId) -> Option<&Function> {
        self.functions.get(method.index())?.as_deref().inspect(|function| function.prefetch())
    }

    /// Whether a method is lifted. Unlike [`Self::get`], this does not bring its body into the cache.
    pub fn contains(&self, method: MethodId) -> bool {
        self.functions.get(method.index()).is_some_and(Option::is_some)
    }

    /// A method's body, if it is lifted.
    pub fn get_mut(&mut self, method: MethodId) -> Option<&mut Function> {
        self.functions.get_mut(method.index())?.as_deref_mut()
    }

    /// Sets a method's body.
    pub fn insert(&mut self, method: MethodId, function: impl Into<Box<Function>>) {
        if self.functions.len() <= method.index() {
            self.functions.resize_with(method.index() + 1, || None);
        }
        self.functions[method.index()] = Some(function.into());
    }

    /// Removes a method's body.
    pub fn take(&mut self, method: MethodId) -> Option<Box<Function>> {
        self.functions.get_mut(method.index())?.take()
    }

    /// Removes the bodies of the methods for which `keep` is false.
    pub fn retain(&mut self, keep: impl Fn(MethodId) -> bool + Sync) {
        self.functions.par_iter_mut().enumerate().for_each(|(index, slot)| {
            slot.take_if(|_| !keep(MethodId::new(index)));
        });
    }

    /// Every body, in the order of the ids.
    pub fn iter(&self) -> impl Iterator<Item = (MethodId, &Function)> {
        self.functions.iter().enumerate().filter_map(|(index, slot)| Some((MethodId::new(index), slot.as_deref()?)))
    }

    /// Every body, in the order of the ids.
    pub fn iter_mut(&mut self) -> impl Iterator<Item = (MethodId, &mut Function)> {
        let slots = self.functions.iter_mut().enumerate();
        slots.filter_map(|(index, slot)| Some((MethodId::new(index), slot.as_deref_mut()?)))
    }

    /// Every body, in parallel. Collecting gives the order of the ids.
    pub fn par_iter(&self) -> impl ParallelIterator<Item = (MethodId, &Function)> {
        let methods = (0..self.functions.len()).into_par_iter().balanced().map(MethodId::new);
        methods.filter_map(|method| Some((method, self.get(method)?)))
    }

    /// Every body, in parallel. Collecting gives the order of the ids.
    pub fn par_iter_mut(&mut self) -> impl ParallelIterator<Item = (MethodId, &mut Function)> {
        self.par_iter_mut_lazily().inspect(|(_, function)| function.prefetch())
    }

    /// [`Self::par_iter_mut`] for work that reads few of the bodies, which are not brought into the cache.
    #[doc(hidden)]
    pub fn par_iter_mut_lazily(&mut self) -> impl ParallelIterator<Item = (MethodId, &mut Function)> {
        let slots = self.functions.par_iter_mut().enumerate().balanced();
        slots.filter_map(|(index, slot)| Some((MethodId::new(index), slot.as_deref_mut()?)))
    }
}
