//! The debug tables of the output, and the mapping that leads from them back to the input.
//!
//! A line number in the output stands for a whole stack of inlined calls. Methods of one name in one class share no
//! number, so a frame tells overloads apart too. After renaming, numbers count up from 1 and only instructions that can
//! appear in a stack trace have one. Without renaming, a class's own lines stay, and the numbers for inlined and merged
//! code start above them.

use jarpress_classfile::{ClassFile, Code, Instruction, Label, LineNumber, MethodCode, ReadError};
use jarpress_ir::entity::EntityRef;
use jarpress_ir::{Function, Position};
use jarpress_mapping::{ClassMapping, Mapping, MemberMapping};
use jarpress_names::{BinaryOp, Constant, MethodRef, Symbol, Type};
use jarpress_program::{ClassId, Item, MethodId, Program};
use jarpress_rules::Configuration;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::{SmallVec, smallvec};

use crate::is_singled_out;

/// How R8 names a class that is gone but whose code was inlined. It is listed for its source file.
pub(crate) const REMOVED_CLASS: &str = "R8$$REMOVED$$CLASS$$";

/// The methods and lines of one place in the input, the innermost first.
type Stack = SmallVec<[(MethodRef, u32); 2]>;

/// Where each run of a method's instructions comes from.
#[derive(Clone, Default, Debug)]
pub struct Positions(Vec<(Label, Stack)>);

impl Positions {
    /// From the instructions at which the position changes in the lowered form of `function`.
    pub fn new(function: &Function, changes: &[(Label, Position)]) -> Self {
        let stack = |position: Position| {
            let calls = std::iter::successors(Some(position), |&inner| function[inner].caller.expand());
            calls.map(|call| (function[call].method, function[call].line)).collect()
        };
        Self(changes.iter().map(|&(start, position)| (start, stack(position))).collect())
    }

    fn of_table(method: MethodRef, code: &Code) -> Self {
        Self(code.lines.iter().map(|entry| (entry.start, smallvec![(method, entry.line.into())])).collect())
    }
}

/// Decides what debug information each class is written with.
#[derive(Clone, Copy, Debug)]
pub struct DebugInfo<'a> {
    rules: &'a Configuration,
    is_renamed: bool,
    wants_mapping: bool,
    keeps_lines: bool,
    keeps_variables: bool,
}

impl<'a> DebugInfo<'a> {
    /// With `is_renamed`, only the tables that `rules` keep are written.
    pub fn new(rules: &'a Configuration, is_renamed: bool, wants_mapping: bool) -> Self {
        let keeps = |name: &str| !is_renamed || rules.renaming.keep_attributes.matches(name);
        let (keeps_lines, keeps_variables) = (keeps("LineNumberTable"), keeps("LocalVariableTable"));
        Self { rules, is_renamed, wants_mapping, keeps_lines, keeps_variables }
    }

    /// Whether [`Self::finish`] has any use for positions.
    pub fn needs_positions(&self) -> bool {
        self.keeps_lines && (self.is_renamed || self.wants_mapping)
    }

    /// Rewrites the debug information of `file`, which was made from `class`. `positions` are those of its lowered
    /// methods. Returns the class's part of the mapping, if one is wanted.
    pub fn finish(
        &self,
        program: &Program,
        class: ClassId,
        file: &mut ClassFile,
        mut positions: FxHashMap<MethodId, Positions>,
    ) -> Result<Option<ClassMapping>, ReadError> {
        if !self.is_renamed && !self.wants_mapping {
            return Ok(None);
        }
        let data = &program[class];
        let mut bodies: Vec<(MethodId, Option<(&mut Code, Positions)>)> = Vec::new();
        for (method, info) in data.methods().zip(&mut file.methods) {
            let code = info.code.as_mut().map(decoded).transpose()?;
            let with_positions = code.map(|code| {
                let known = positions.remove(&method);
                let positions = known.unwrap_or_else(|| Positions::of_table(program[method].original(), code));
                (code, positions)
            });
            bodies.push((method, with_positions));
        }
        // All versions of a class share one entry of the mapping, so their lines must mean the same.
        let is_compact = self.is_renamed && !data.has_other_versions();
        let all_stacks =
            bodies.iter().filter_map(|(_, body)| body.as_ref()).flat_map(|(_, it)| &it.0).map(|(_, it)| it);
        let mut numbering = Numbering::new(data.original(), is_compact, all_stacks);
        let mut members: Vec<MemberMapping> = Vec::new();
        if self.wants_mapping {
            members.extend(data.fields().map(|field| entry_for(program, field.into(), Some(class))));
        }
        for (method, body) in bodies {
            let mut numbered = Vec::new();
            if let Some((code, positions)) = body {
                self.strip(program, method, code);
                if self.keeps_lines && !data.has_other_versions() {
                    numbered = numbering.renumber(program[method].name(), code, positions);
                }
            }
            if self.wants_mapping {
                members.extend(method_entries(program, method, numbered));
            }
        }
        self.set_source_file(file);
        Ok((self.wants_mapping && program.input_class(data.ty()) == Some(class)).then(|| {
            let mut entry = class_entry(program, class, data.ty().to_string());
            entry.members = members;
            entry
        }))
    }

    fn strip(&self, program: &Program, method: MethodId, code: &mut Code) {
        if !self.is_renamed {
            return;
        }
        code.type_annotations = Default::default();
        code.lines.retain(|_| self.keeps_lines);
        let shows_parameters = self.rules.renaming.keep_parameter_names && is_singled_out(program, method);
        let slots = program[method].proto().param_slots() + usize::from(!program[method].is_static());
        code.variables
            .retain(|it| self.keeps_variables || (shows_parameters && it.start == 0 && usize::from(it.slot) < slots));
        if !code.variables.is_empty() && !self.rules.renaming.keep_attributes.matches("LocalVariableTypeTable") {
            code.variables.iter_mut().for_each(|variable| variable.signature = None);
        }
    }

    /// A stack trace shows lines only if there is a source file. The attribute's own name is the cheapest.
    fn set_source_file(&self, file: &mut ClassFile) {
        let renaming = &self.rules.renaming;
        let is_kept = renaming.keep_attributes.matches("SourceFile");
        let placeholder = (self.keeps_lines && file.attributes.module.is_none()).then(|| Symbol::new("SourceFile"));
        if self.is_renamed {
            file.attributes.source_file = match &renaming.source_file {
                Some(text) if is_kept || self.keeps_lines => Some(Symbol::new(text)),
                _ => file.attributes.source_file.filter(|_| is_kept).or(placeholder),
            };
        }
    }

    /// The whole mapping, from the parts that [`Self::finish`] returned.
    pub fn mapping(&self, program: &Program, mut classes: Vec<ClassMapping>) -> Mapping {
        let holders = classes.iter().flat_map(|class| &class.members).filter_map(|member| member.holder.as_deref());
        let holders: FxHashSet<&str> = holders.collect();
        let all = (0..program.id_bounds()[0]).map(ClassId::new);
        let removed =
            all.filter(|&it| program[it].is_removed() && holders.contains(&*program[it].original().to_string()));
        let removed =
            removed.enumerate().map(|(index, class)| class_entry(program, class, format!("{REMOVED_CLASS}{index}")));
        let removed: Vec<ClassMapping> = removed.collect();
        classes.extend(removed);
        classes.sort_by(|a, b| a.original.cmp(&b.original));
        let mut mapping = Mapping::default();
        mapping.classes = classes;
        mapping
    }
}

fn decoded(code: &mut MethodCode) -> Result<&mut Code, ReadError> {
    if let MethodCode::Encoded(_) = code {
        *code = code.decode()?.into_owned().into();
    }
    match code {
        MethodCode::Decoded(code) => Ok(code),
        MethodCode::Encoded(_) => unreachable!("it has just been decoded"),
    }
}

/// Hands out the line numbers of one class.
struct Numbering {
    class: Type,
    is_compact: bool,
    /// The highest line that keeps its number.
    floor: u32,
    /// The highest number that methods of each name have been given.
    last: FxHashMap<Symbol, u32>,
    /// The lines that keep their numbers and have an entry. Constructors share those of field initializers.
    listed: FxHashSet<(Symbol, u32)>,
}

impl Numbering {
    fn new<'s>(class: Type, is_compact: bool, stacks: impl Iterator<Item = &'s Stack>) -> Self {
        let mut numbering =
            Self { class, is_compact, floor: 0, last: FxHashMap::default(), listed: FxHashSet::default() };
        numbering.floor = stacks.filter_map(|stack| numbering.kept_line(stack)).max().unwrap_or(0);
        numbering
    }

    fn kept_line(&self, stack: &Stack) -> Option<u32> {
        match stack[..] {
            [(method, line)] if !self.is_compact && method.holder == self.class => Some(line),
            _ => None,
        }
    }

    /// Replaces the line table. Returns the numbers that need an entry in the mapping, with what they stand for.
    fn renumber(&mut self, name: Symbol, code: &mut Code, Positions(runs): Positions) -> Vec<(u32, Stack)> {
        code.lines.clear();
        if runs.iter().flat_map(|(_, stack)| stack).all(|&(_, line)| line == 0) {
            return Vec::new();
        }
        let mut numbers: FxHashMap<&Stack, u32> = FxHashMap::default();
        let mut numbered: Vec<(u32, Stack)> = Vec::new();
        for (index, (start, stack)) in runs.iter().enumerate() {
            let end = runs.get(index + 1).map_or(code.instructions.len(), |&(next, _)| next as usize);
            let is_needed = !self.is_compact || code.instructions[*start as usize..end].iter().any(can_be_in_trace);
            if !is_needed && (index + 1 < runs.len() || !numbered.is_empty()) {
                continue;
            }
            let number = *numbers.entry(stack).or_insert_with(|| {
                let number = self.kept_line(stack).unwrap_or_else(|| {
                    let last = self.last.entry(name).or_insert(self.floor);
                    *last += 1;
                    *last
                });
                if number != 0 && (number > self.floor || self.listed.insert((name, number))) {
                    numbered.push((number, stack.clone()));
                }
                number
            });
            // Past the format's limit, a frame has no line rather than a wrong one.
            let line = u16::try_from(number).unwrap_or(0);
            if code.lines.last().is_none_or(|last| last.line != line) {
                code.lines.push(LineNumber { start: if code.lines.is_empty() { 0 } else { *start }, line });
            }
        }
        numbered.sort_by_key(|&(number, _)| number);
        numbered
    }
}

/// Whether an instruction can throw, or run other code.
fn can_be_in_trace(instruction: &Instruction) -> bool {
    use Instruction as I;
    match instruction {
        I::Push(constant) => {
            matches!(
                constant,
                Constant::Class(_) | Constant::MethodType(_) | Constant::MethodHandle(_) | Constant::Dynamic(_)
            )
        }
        I::Binary(op, _) => matches!(op, BinaryOp::Div | BinaryOp::Rem),
        I::Throw | I::Field(..) | I::Invoke(..) | I::InvokeDynamic(_) | I::New(_) | I::NewArray { .. } => true,
        I::ArrayLength | I::ArrayLoad(_) | I::ArrayStore(_) | I::CheckCast(_) | I::InstanceOf(_) => true,
        I::MonitorEnter | I::MonitorExit => true,
        _ => false,
    }
}

fn class_entry(program: &Program, class: ClassId, name: String) -> ClassMapping {
    let mut entry = ClassMapping::new(program[class].original().to_string(), name);
    entry.source_file = program[class].attributes.source_file.map(|file| file.to_string());
    entry
}

/// One entry for each frame of each run of numbers that stand for consecutive lines.
fn method_entries(program: &Program, method: MethodId, numbered: Vec<(u32, Stack)>) -> Vec<MemberMapping> {
    let class = program[method].holder();
    let own = entry_for(program, method.into(), Some(class));
    let continues = |(number, stack): &(u32, Stack), (next_number, next): &(u32, Stack)| {
        number + 1 == *next_number
            && stack[0].1 != 0
            && (stack[0].0, stack[0].1 + 1) == next[0]
            && stack[1..] == next[1..]
    };
    let mut entries: Vec<MemberMapping> = Vec::new();
    for run in numbered.chunk_by(continues) {
        let ((first, stack), span) = (&run[0], run.len() as u32 - 1);
        for (depth, &(frame, line)) in stack.iter().enumerate() {
            let mut entry = frame_entry(frame, Some(program[class].original()));
            entry.name.clone_from(&own.name);
            entry.lines = Some(*first..=first + span);
            entry.original_lines = Some(line..=line + if depth == 0 { span } else { 0 });
            if entries.len() == depth && depth + 1 == stack.len() {
                entry.residual_signature.clone_from(&own.residual_signature);
            }
            entries.push(entry);
        }
    }
    if entries.is_empty() { vec![own] } else { entries }
}

fn frame_entry(method: MethodRef, listed_in: Option<Type>) -> MemberMapping {
    let mut entry = MemberMapping::default();
    entry.holder = (Some(method.holder) != listed_in).then(|| method.holder.to_string());
    (entry.original, entry.ty) = (method.name.to_string(), method.proto.result().to_string());
    entry.params = Some(method.proto.params().iter().map(Type::to_string).collect::<Vec<String>>().join(","));
    entry
}

/// A member's entry, without lines. It names the original holder unless that is the class which lists it.
pub(crate) fn entry_for(program: &Program, member: Item, listed_in: Option<ClassId>) -> MemberMapping {
    let listed_in = listed_in.map(|class| program[class].original());
    let original = |ty: Type| match program.input_class(ty.element()) {
        Some(class) => program[class].original().with_dimensions(ty.dimensions()),
        None => ty,
    };
    let mut entry = MemberMapping::default();
    match member {
        Item::Method(method) => {
            let (old, proto) = (program[method].original(), program[method].proto());
            entry = frame_entry(old, listed_in);
            entry.residual_signature = (proto.map_types(original) != old.proto).then(|| proto.to_string());
        }
        Item::Field(field) => {
            let (old, ty) = (program[field].original(), program[field].ty());
            entry.holder = (Some(old.holder) != listed_in).then(|| old.holder.to_string());
            (entry.original, entry.ty) = (old.name.to_string(), old.ty.to_string());
            entry.residual_signature =
                (original(ty) != old.ty).then(|| Symbol::from_bytes(ty.descriptor()).to_string());
        }
        Item::Class(_) => {}
    }
    entry.name = crate::members::name_of(program, member).to_string();
    entry
}
