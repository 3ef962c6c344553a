//! A method's generic signature as a tree.

use jarpress_names::{Proto, Symbol, Type};

use super::{MAX_DEPTH, Parser};

/// The parameters and the result of a method, with their type arguments.
///
/// ```
/// use jarpress_classfile::generic::{GenericMethod, GenericType, Variance};
/// use jarpress_names::{Symbol, Type};
///
/// let method = GenericMethod::parse(Symbol::new("<T:Ljava/lang/Object;>(Ljava/util/List<+TT;>;)TT;")).unwrap();
/// let variable = GenericType::Variable(Symbol::new("T"));
/// assert_eq!(method.result, variable);
/// assert_eq!(method.params, [GenericType::Named(Type::class("java/util/List"), vec![(Variance::Extends, variable)])]);
/// ```
#[derive(Clone, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub struct GenericMethod {
    /// The type variables that the method itself declares.
    pub variables: Vec<Symbol>,
    /// A constructor's may lack those that the compiler adds.
    pub params: Vec<GenericType>,
    /// The result.
    pub result: GenericType,
}

/// A type in a generic signature.
#[derive(Clone, PartialEq, Eq, Debug)]
pub enum GenericType {
    /// A primitive, or a class with its type arguments and those of the classes around it. `?` is `? extends Object`.
    Named(Type, Vec<(Variance, GenericType)>),
    /// An array of this.
    Array(Box<GenericType>),
    /// A type variable.
    Variable(Symbol),
}

/// How a type argument bounds the actual type.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Variance {
    /// `T`
    Exact,
    /// `? extends T`
    Extends,
    /// `? super T`
    Super,
}

impl GenericMethod {
    /// `None` if the signature is malformed.
    pub fn parse(signature: Symbol) -> Option<Self> {
        let mut parser = Parser { text: signature.as_bytes(), at: 0, mentions: Vec::new() };
        let (mut variables, mut params) = (Vec::new(), Vec::new());
        if parser.eat(b'<') {
            while !parser.eat(b'>') {
                let start = parser.at;
                parser.type_parameter()?;
                variables.extend(parser.text[start..].split(|&byte| byte == b':').next().map(Symbol::from_bytes));
            }
        }
        parser.eat(b'(').then_some(())?;
        while !parser.eat(b')') {
            params.push(parser.tree(0)?);
        }
        Some(Self { variables, params, result: parser.tree(0)? })
    }

    /// What a method without a generic signature has.
    pub fn erased(proto: Proto) -> Self {
        let params = proto.params().iter().map(|&ty| GenericType::erased(ty)).collect();
        Self { variables: Vec::new(), params, result: GenericType::erased(proto.result()) }
    }
}

impl GenericType {
    fn erased(ty: Type) -> Self {
        ty.component().map_or(Self::Named(ty, Vec::new()), |component| Self::Array(Box::new(Self::erased(component))))
    }
}

impl Parser<'_> {
    fn tree(&mut self, depth: usize) -> Option<GenericType> {
        let letter = self.peek().filter(|_| depth < MAX_DEPTH)?;
        self.at += 1;
        let tree = match letter {
            b'[' => return Some(GenericType::Array(Box::new(self.tree(depth + 1)?))),
            b'T' => GenericType::Variable(Symbol::from_bytes(&self.text[self.name()?])),
            b'L' => self.class_tree(depth)?,
            _ => return Type::from_descriptor(&[letter]).ok().map(GenericType::erased),
        };
        self.eat(b';').then_some(tree)
    }

    fn class_tree(&mut self, depth: usize) -> Option<GenericType> {
        let (mut name, mut arguments) = (Vec::new(), Vec::new());
        loop {
            name.extend_from_slice(&self.text[self.name()?]);
            if self.eat(b'<') {
                while !self.eat(b'>') {
                    arguments.push(self.argument_tree(depth + 1)?);
                }
            }
            if !self.eat(b'.') {
                return Some(GenericType::Named(Type::from_internal_name(&name).ok()?, arguments));
            }
            name.push(b'$');
        }
    }

    fn argument_tree(&mut self, depth: usize) -> Option<(Variance, GenericType)> {
        let variance = match () {
            () if self.eat(b'*') => return Some((Variance::Extends, GenericType::erased(Type::OBJECT))),
            () if self.eat(b'+') => Variance::Extends,
            () if self.eat(b'-') => Variance::Super,
            () => Variance::Exact,
        };
        Some((variance, self.tree(depth)?))
    }
}
