//! The debug tables of the output, and the mapping that leads from them back to the input.

use jarpress_classfile::{ClassFile, Code, MethodCode, ReadError};
use jarpress_ir::entity::EntityRef;
use jarpress_mapping::{ClassMapping, Mapping, MemberMapping};
use jarpress_names::Symbol;
use jarpress_program::{ClassId, MethodId, Program};
use jarpress_reflection::Observable;
use jarpress_rules::Configuration;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::entries::{ANY_LINE, REMOVED_CLASS, class_entry, entry_for, method_entries};
use crate::lines::{Numbering, Positions};
use crate::{has_copied_code, is_copied, is_singled_out};

/// Decides what debug information each class is written with.
#[derive(Clone, Copy, Debug)]
pub struct DebugInfo<'a> {
    rules: &'a Configuration,
    is_renamed: bool,
    wants_mapping: bool,
    keeps_lines: bool,
    /// Whether lines are there only for the mapping, and so only where it needs them.
    spares_lines: bool,
    keeps_variables: bool,
}

impl<'a> DebugInfo<'a> {
    /// With `is_renamed`, only the tables that `rules` keep are written.
    pub fn new(rules: &'a Configuration, is_renamed: bool, wants_mapping: bool) -> Self {
        let keeps = |name: &str| !is_renamed || rules.renaming.keep_attributes.matches(name);
        let (keeps_lines, keeps_variables) = (keeps("LineNumberTable"), keeps("LocalVariableTable"));
        Self { rules, is_renamed, wants_mapping, keeps_lines, spares_lines: false, keeps_variables }
    }

    /// Writes at least the lines that it takes for the mapping to restore every frame exactly.
    pub fn with_exact_frames(self) -> Self {
        Self { keeps_lines: true, spares_lines: !self.keeps_lines, ..self }
    }

    /// Whether methods get line tables.
    pub fn keeps_lines(&self) -> bool {
        self.keeps_lines
    }

    /// Whether [`Self::finish`] has any use for positions.
    pub fn needs_positions(&self) -> bool {
        self.keeps_lines && (self.compacts_lines() || self.wants_mapping)
    }

    fn compacts_lines(&self) -> bool {
        self.is_renamed && (self.spares_lines || !self.rules.dont_obfuscate)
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
        let all_positions = bodies.iter().filter_map(|(_, body)| Some(&body.as_ref()?.1));
        let mut numbering = Numbering::new(data.original(), self.compacts_lines(), all_positions);
        let mut namesakes: FxHashMap<Symbol, usize> = FxHashMap::default();
        data.methods().for_each(|method| *namesakes.entry(program[method].name()).or_default() += 1);
        let (mut members, mut has_lines) = (Vec::<MemberMapping>::new(), false);
        if self.wants_mapping {
            members.extend(data.fields().map(|field| entry_for(program, field.into(), Some(class))));
        }
        for (method, body) in bodies {
            let mut numbered = Vec::new();
            if let Some((code, positions)) = body.filter(|_| !is_copied(program, method)) {
                self.strip(program, method, code);
                // All versions of a class share one entry of the mapping, so their lines stay.
                if self.needs_positions() && !data.has_other_versions() {
                    numbered = numbering.renumber(program[method].name(), code, positions);
                }
                // The name alone tells where such a frame is.
                if let [(number, _)] = &mut numbered[..]
                    && self.spares_lines
                    && namesakes[&program[method].name()] == 1
                {
                    code.lines.clear();
                    *number = ANY_LINE;
                }
                has_lines |= !code.lines.is_empty();
            }
            if self.wants_mapping {
                members.extend(method_entries(program, method, numbered));
            }
        }
        if !has_copied_code(program, class) {
            self.set_source_file(file, self.keeps_lines && (has_lines || !self.spares_lines));
        }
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
        let is_in_api = program.pins.keeps_attributes(method);
        let shows_parameters = is_in_api
            || Observable::of(program).parameters_in_file(program, method)
            || (self.rules.renaming.keep_parameter_names && is_singled_out(program, method));
        let slots = program[method].proto().param_slots() + usize::from(!program[method].is_static());
        code.variables
            .retain(|it| self.keeps_variables || (shows_parameters && it.start == 0 && usize::from(it.slot) < slots));
        if !code.variables.is_empty() && !self.rules.renaming.keep_attributes.matches("LocalVariableTypeTable") {
            code.variables.iter_mut().for_each(|variable| variable.signature = None);
        }
    }

    /// A stack trace shows lines only if there is a source file. The attribute's own name is the cheapest.
    fn set_source_file(&self, file: &mut ClassFile, shows_lines: bool) {
        let renaming = &self.rules.renaming;
        let is_kept = renaming.keep_attributes.matches("SourceFile");
        let placeholder = (shows_lines && file.attributes.module.is_none()).then(|| Symbol::new("SourceFile"));
        if self.is_renamed {
            file.attributes.source_file = match &renaming.source_file {
                Some(text) if is_kept || shows_lines => Some(Symbol::new(text)),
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
