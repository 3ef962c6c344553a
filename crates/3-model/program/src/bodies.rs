//! The state of each method's code, and the IR of those that are lifted.

use jarpress_classfile::MethodCode;
use jarpress_ir::Function;
use jarpress_ir::entity::EntityRef;
use rayon::prelude::*;

use crate::{Balance, MethodId, Program};

/// The form that a method's code is in. It has one form at a time.
#[derive(Clone, Copy, Debug)]
pub enum Body<'a> {
    /// The method is abstract, native, or in a library.
    Absent,
    /// The method is not lifted yet, or it is [frozen](Program::freeze).
    Bytecode(&'a MethodCode),
    /// The method is in the IR.
    Lifted(&'a Function),
}

/// The IR of the lifted methods. It is stored apart from the [`Program`], so that threads can each change one body
/// while all of them read the declarations.
///
/// [`Bodies::of`] gives the state of a method. The three `set_` methods change that state, and drop the old form.
#[derive(Clone, Debug, Default)]
pub struct Bodies {
    functions: Vec<Option<Box<Function>>>,
}

impl Bodies {
    /// A method's code, in whichever form it is.
    pub fn of<'a>(&'a self, program: &'a Program, method: MethodId) -> Body<'a> {
        let bytecode = || program[method].code.as_ref().map_or(Body::Absent, Body::Bytecode);
        self.get(method).map_or_else(bytecode, Body::Lifted)
    }

    /// Makes a method [`Body::Lifted`].
    pub fn set_lifted(&mut self, program: &mut Program, method: MethodId, function: impl Into<Box<Function>>) {
        program[method].code = None;
        self.insert(method, function);
    }

    /// Makes a method [`Body::Bytecode`].
    pub fn set_bytecode(&mut self, program: &mut Program, method: MethodId, code: impl Into<MethodCode>) {
        program[method].code = Some(code.into());
        self.take(method);
    }

    /// Makes a method [`Body::Absent`].
    pub fn set_absent(&mut self, program: &mut Program, method: MethodId) {
        program[method].code = None;
        self.take(method);
    }

    /// A method's body, if it is lifted.
    pub fn get(&self, method: MethodId) -> Option<&Function> {
        self.functions.get(method.index())?.as_deref().inspect(|function| function.prefetch())
    }

    /// Whether a method is lifted. Unlike [`Self::get`], this does not prefetch its body.
    pub fn contains(&self, method: MethodId) -> bool {
        self.functions.get(method.index()).is_some_and(Option::is_some)
    }

    /// A method's body, if it is lifted.
    pub fn get_mut(&mut self, method: MethodId) -> Option<&mut Function> {
        self.functions.get_mut(method.index())?.as_deref_mut()
    }

    /// Gives a new method its body, or puts back one that was [taken](Self::take).
    pub fn insert(&mut self, method: MethodId, function: impl Into<Box<Function>>) {
        if self.functions.len() <= method.index() {
            self.functions.resize_with(method.index() + 1, || None);
        }
        self.functions[method.index()] = Some(function.into());
    }

    /// Takes a method's body out, to change it while other bodies are being read, or to use it elsewhere.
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

    /// [`Self::par_iter_mut`] without prefetching, for work that reads few of the bodies.
    pub fn par_iter_mut_lazily(&mut self) -> impl ParallelIterator<Item = (MethodId, &mut Function)> {
        let slots = self.functions.par_iter_mut().enumerate().balanced();
        slots.filter_map(|(index, slot)| Some((MethodId::new(index), slot.as_deref_mut()?)))
    }
}
