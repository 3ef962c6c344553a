//! What a method of the JDK does with its operands, read from its generic signature.
//!
//! `List<E>.get` can only return an `E` that the list was given as an `E`, and `contains(Object)` cannot keep its operand
//! (Wadler, "Theorems for free!", 1989). So collections, streams, futures and functions need no table. A container has
//! one node for all the type variables of its class, since casts sort the keys from the values again.

use std::sync::Arc;

use jarpress_classfile::generic::{GenericMethod, GenericType, Variance};
use jarpress_names::{Symbol, Type};
use jarpress_program::MethodId;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::Analysis;
use crate::analysis::Invocation;
use crate::jdk::{Action, Row};
use crate::sort::Sort;
use crate::terms::{NodeId, Rule, Source, Value};

#[derive(Default)]
pub(crate) struct Signatures(FxHashMap<MethodId, Arc<GenericMethod>>);

/// The type variables of one call.
struct Variables<'a> {
    site: MethodId,
    row: Row,
    declared: &'a [Symbol],
    nodes: SmallVec<[(Symbol, NodeId); 2]>,
    /// The node for the class's type variables, and for `Object` in a result. `Nothing` unless the class is generic.
    receiver: Source,
    elements: Option<NodeId>,
}

impl Analysis<'_> {
    /// Models the flow of the operands into the JDK and, if `result` is given, out of it.
    pub(crate) fn call_generically(&mut self, call: &Invocation, row: Row, result: Option<NodeId>) {
        let callee = &self.program[call.callee];
        let signature = Arc::clone(self.signatures.0.entry(call.callee).or_insert_with(|| {
            let parsed = callee.attributes.common.signature.and_then(GenericMethod::parse);
            let parsed = parsed.filter(|it| it.params.len() == callee.proto().params().len());
            Arc::new(parsed.unwrap_or_else(|| GenericMethod::erased(callee.proto())))
        }));
        let signature =
            if call.proto == callee.proto() { signature } else { Arc::new(GenericMethod::erased(call.proto)) };
        let is_generic = !callee.is_static() && Sort::of(self.program, callee.reference().holder) == Sort::Container;
        let receiver = if is_generic { call.operands[0] } else { Source::Nothing };
        let (declared, nodes) = (&signature.variables[..], SmallVec::new());
        let mut variables = Variables { site: call.site, row, declared, nodes, receiver, elements: None };
        for (&operand, ty) in call.operands[usize::from(!callee.is_static())..].iter().zip(&signature.params) {
            self.give(&mut variables, operand, ty);
        }
        if let Some(result) = result {
            // The result cannot have come from any operand, so it may be anything.
            let is_free = matches!(signature.result, GenericType::Variable(name)
                if declared.contains(&name) && variables.nodes.iter().all(|(given, _)| *given != name));
            let taken = if is_free { Value::ANYTHING.into() } else { self.take(&mut variables, &signature.result) };
            self.flow(taken, result);
        }
    }

    /// The JDK gets a value as this type.
    fn give(&mut self, variables: &mut Variables<'_>, value: Source, ty: &GenericType) {
        match ty {
            GenericType::Variable(name) => match self.variable(variables, *name) {
                Some(node) => self.flow(value, node),
                None if variables.receiver == Source::Nothing => self.send(value, Rule::Escape),
                None => self.store(variables.receiver, value),
            },
            GenericType::Array(element) => {
                let variance =
                    if let GenericType::Variable(_) = **element { Variance::Exact } else { Variance::Extends };
                self.give_elements(variables, value, variance, element);
            }
            GenericType::Named(class, arguments) => match Sort::of(self.program, *class) {
                Sort::Container if !arguments.is_empty() => {
                    arguments.iter().for_each(|(variance, it)| self.give_elements(variables, value, *variance, it));
                }
                Sort::Container | Sort::Any if !variables.ignores_objects() => self.send(value, Rule::Escape),
                Sort::Mirror => {
                    if !variables.row.is_listed() && !self.is_trusted(Some(variables.site)) {
                        self.send(value, Rule::Surrender(variables.site));
                    }
                    // A `Class<T>` lets the JDK make, or cast to, a `T`.
                    for (_, argument) in arguments.iter().filter(|(_, it)| matches!(it, GenericType::Variable(_))) {
                        self.give(variables, Value::ANYTHING.into(), argument);
                    }
                }
                _ => {}
            },
        }
    }

    fn give_elements(
        &mut self,
        variables: &mut Variables<'_>,
        container: Source,
        variance: Variance,
        ty: &GenericType,
    ) {
        let is_idle = matches!(ty, GenericType::Named(class, _) if match Sort::of(self.program, *class) {
            Sort::Plain | Sort::Text => true,
            Sort::Any => variables.ignores_objects(),
            Sort::Mirror | Sort::Container => false,
        });
        if variance != Variance::Super && !is_idle {
            let elements = self.node(Type::OBJECT);
            self.load(container, elements);
            self.give(variables, elements.into(), ty);
        }
        if variance != Variance::Extends {
            let taken = self.take(variables, ty);
            self.store(container, taken);
        }
    }

    /// What the JDK gives as this type.
    fn take(&mut self, variables: &mut Variables<'_>, ty: &GenericType) -> Source {
        match ty {
            GenericType::Variable(name) => {
                self.variable(variables, *name).map_or_else(|| self.elements_of_receiver(variables), Source::Node)
            }
            GenericType::Named(Type::OBJECT, _) => self.elements_of_receiver(variables),
            GenericType::Array(element) => {
                self.take_container(variables, Type::OBJECT.array(), [(Variance::Extends, &**element)].into_iter())
            }
            GenericType::Named(class, arguments) => {
                let is_of_receiver = |(_, it): &(Variance, GenericType)| matches!(it, GenericType::Variable(name) if !variables.declared.contains(name));
                if arguments.is_empty() || Sort::of(self.program, *class) != Sort::Container {
                    self.unknown(*class)
                } else if variables.receiver != Source::Nothing && arguments.iter().all(is_of_receiver) {
                    self.view_of_receiver(variables, *class)
                } else {
                    self.take_container(variables, *class, arguments.iter().map(|(variance, it)| (*variance, it)))
                }
            }
        }
    }

    /// An iterator or a sublist has the very elements of the receiver.
    fn view_of_receiver(&mut self, variables: &mut Variables<'_>, ty: Type) -> Source {
        let (input, output) = (self.node(Type::OBJECT), self.node(Type::OBJECT));
        self.load(variables.receiver, output);
        self.store(variables.receiver, input.into());
        self.container(ty, input, output).into()
    }

    fn take_container<'t>(
        &mut self,
        variables: &mut Variables<'_>,
        ty: Type,
        arguments: impl Iterator<Item = (Variance, &'t GenericType)>,
    ) -> Source {
        let (container, elements) = self.collection(ty);
        for (variance, argument) in arguments {
            // The `?` of a collector is its own business.
            let is_private = ty.is_class()
                && matches!(argument, GenericType::Named(Type::OBJECT, _))
                && variance == Variance::Extends
                && !variables.declared.is_empty();
            if !is_private {
                let taken = self.take(variables, argument);
                self.flow(taken, elements);
            }
            if variance != Variance::Extends && matches!(argument, GenericType::Variable(_)) {
                self.give(variables, elements.into(), argument);
            }
        }
        container.into()
    }

    fn elements_of_receiver(&mut self, variables: &mut Variables<'_>) -> Source {
        if variables.receiver == Source::Nothing {
            return Value::ANYTHING.into();
        }
        let elements = variables.elements.unwrap_or_else(|| {
            let elements = self.node(Type::OBJECT);
            self.load(variables.receiver, elements);
            elements
        });
        (*variables.elements.insert(elements)).into()
    }

    /// `None` for a variable of the class.
    fn variable(&mut self, variables: &mut Variables<'_>, name: Symbol) -> Option<NodeId> {
        let known = variables.nodes.iter().find(|(known, _)| *known == name).map(|&(_, node)| node);
        known.or_else(|| {
            let node = variables.declared.contains(&name).then(|| self.node(Type::OBJECT))?;
            variables.nodes.push((name, node));
            Some(node)
        })
    }
}

impl Variables<'_> {
    /// Whether the method is known not to store an argument that it takes as a plain `Object`.
    fn ignores_objects(&self) -> bool {
        let is_harmless = self.row.has(Action::Inert) || self.row.has(Action::Shows) || self.row.has(Action::Same);
        is_harmless || self.receiver != Source::Nothing
    }
}
