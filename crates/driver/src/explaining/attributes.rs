//! Which attributes an item had in the input, and lacks in the output.

use jarpress_classfile::{ClassAttributes, ClassFile, CommonAttributes, MethodAttributes, MethodCode};
use jarpress_program::{Item, Program};
use jarpress_renamer::DebugInfo;

use crate::output::lowering;
use crate::traced::Traced;

/// The attributes of an item by their names in the JVMS, and each of its annotations.
pub(super) struct Attributes(Vec<String>);

impl Attributes {
    /// `program` is still as it was read.
    pub(super) fn of_input(program: &Program, item: Item) -> Self {
        let mut found = Self(Vec::new());
        match item {
            Item::Class(class) => found.add_class(&program[class].attributes),
            Item::Field(field) => found.add_common(&program[field].attributes.common),
            Item::Method(method) => found.add_method(&program[method].attributes, program[method].code.as_ref()),
        }
        found
    }

    /// The attributes that a kept item has lost in the output.
    pub(super) fn dropped(&self, traced: &Traced<'_>, debug_info: &DebugInfo<'_>, item: Item) -> Option<Vec<&str>> {
        let Traced { program, bodies, .. } = traced;
        let (bytes, _) = lowering::class_bytes(program, bodies, program.holder_of(item), debug_info).ok()?;
        let (file, mut left) = (ClassFile::parse(bytes).ok()?, Self(Vec::new()));
        match item {
            Item::Class(_) => left.add_class(&file.attributes),
            Item::Field(id) => {
                let field = file.fields.iter().find(|it| (it.name, it.ty) == (program[id].name(), program[id].ty()))?;
                left.add_common(&field.attributes.common);
            }
            Item::Method(id) => {
                let method =
                    file.methods.iter().find(|it| (it.name, it.proto) == (program[id].name(), program[id].proto()))?;
                left.add_method(&method.attributes, method.code.as_ref());
            }
        }
        // An annotation's type may have a new name.
        let in_input = |name: &String| {
            let renamed = program.classes().iter().map(|&it| &program[it]).find(|it| format!("@{}", it.ty()) == *name);
            renamed.map_or_else(|| name.clone(), |class| format!("@{}", class.original()))
        };
        let left: Vec<String> =
            left.0.iter().map(|it| if it.starts_with('@') { in_input(it) } else { it.clone() }).collect();
        Some(self.0.iter().filter(|name| !left.contains(name)).map(String::as_str).collect())
    }

    fn add<const N: usize>(&mut self, attributes: [(&str, bool); N]) {
        self.0.extend(attributes.into_iter().filter(|&(_, is_there)| is_there).map(|(name, _)| name.to_owned()));
    }

    fn add_common(&mut self, it: &CommonAttributes) {
        let annotations = it.annotations.visible.iter().chain(&it.annotations.invisible);
        self.0.extend(annotations.map(|annotation| format!("@{}", annotation.ty)));
        self.0.extend(it.unknown.iter().map(|attribute| attribute.name.to_string()));
        self.add([
            ("Signature", it.signature.is_some()),
            ("Deprecated", it.deprecated),
            ("Synthetic", it.synthetic),
            ("RuntimeVisibleTypeAnnotations", !it.type_annotations.visible.is_empty()),
            ("RuntimeInvisibleTypeAnnotations", !it.type_annotations.invisible.is_empty()),
        ]);
    }

    fn add_class(&mut self, it: &ClassAttributes) {
        self.add_common(&it.common);
        self.add([
            ("SourceFile", it.source_file.is_some()),
            ("SourceDebugExtension", it.source_debug_extension.is_some()),
            ("InnerClasses", !it.inner_classes.is_empty()),
            ("EnclosingMethod", it.enclosing_method.is_some()),
            ("NestHost", it.nest_host.is_some()),
            ("NestMembers", !it.nest_members.is_empty()),
            ("PermittedSubclasses", it.permitted_subclasses.is_some()),
            ("Record", it.record.is_some()),
        ]);
    }

    fn add_method(&mut self, it: &MethodAttributes, code: Option<&MethodCode>) {
        self.add_common(&it.common);
        let code = code.and_then(|code| code.decode().ok()).unwrap_or_default();
        self.add([
            ("Exceptions", !it.exceptions.is_empty()),
            ("MethodParameters", it.parameters.is_some()),
            ("RuntimeVisibleParameterAnnotations", !it.parameter_annotations.visible.is_empty()),
            ("RuntimeInvisibleParameterAnnotations", !it.parameter_annotations.invisible.is_empty()),
            ("LineNumberTable", !code.lines.is_empty()),
            ("LocalVariableTable", !code.variables.is_empty()),
        ]);
    }
}
