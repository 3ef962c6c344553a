//! Writes the attributes of classes, members and record components.

mod module;

use super::{Output, annotations};
use crate::{ByRetention, ClassAttributes, CommonAttributes, FieldAttributes, MethodAttributes};

/// The attributes of one item, counted as they are written.
pub(super) struct AttributeSet<'a> {
    out: &'a mut Output,
    count: usize,
}

impl Output {
    pub(super) fn attributes(&mut self, write: impl FnOnce(&mut AttributeSet<'_>)) {
        self.counted(|out| {
            let mut set = AttributeSet { out, count: 0 };
            write(&mut set);
            set.count
        });
    }
}

impl AttributeSet<'_> {
    fn add_named(&mut self, name: &'static [u8], write: impl FnOnce(&mut Output)) {
        self.count += 1;
        self.out.utf8(name);
        self.out.section(write);
    }

    pub(super) fn add(&mut self, name: &'static str, write: impl FnOnce(&mut Output)) {
        self.add_named(name.as_bytes(), write);
    }

    pub(super) fn optional<T>(&mut self, name: &'static str, value: Option<T>, write: impl FnOnce(&mut Output, T)) {
        if let Some(value) = value {
            self.add(name, |out| write(out, value));
        }
    }

    /// A counted list, unless it is empty.
    pub(super) fn table<T>(
        &mut self,
        name: &'static str,
        rows: impl IntoIterator<Item = T>,
        write: impl FnMut(&mut Output, T),
    ) {
        let mut rows = rows.into_iter().peekable();
        if rows.peek().is_some() {
            self.add(name, |out| out.list(rows, write));
        }
    }

    pub(super) fn type_annotations<T>(&mut self, annotations: &ByRetention<Vec<T>>, write: impl Fn(&mut Output, &T)) {
        self.table("RuntimeVisibleTypeAnnotations", &annotations.visible, &write);
        self.table("RuntimeInvisibleTypeAnnotations", &annotations.invisible, &write);
    }

    /// Comes after all code, which adds the bootstrap methods.
    pub(super) fn of_class(&mut self, class: &ClassAttributes) {
        self.common(&class.common);
        self.optional("SourceFile", class.source_file, Output::symbol);
        self.optional("SourceDebugExtension", class.source_debug_extension.as_deref(), Output::bytes);
        self.optional("EnclosingMethod", class.enclosing_method, |out, enclosing| {
            out.class(enclosing.class);
            out.optional(enclosing.method, |out, method| out.pooled(|pool| pool.signature(method)));
        });
        self.optional("NestHost", class.nest_host, Output::class);
        self.table("NestMembers", class.nest_members.iter().copied(), Output::class);
        self.optional("PermittedSubclasses", class.permitted_subclasses.as_deref(), Output::classes);
        self.optional("Record", class.record.as_ref(), |out, components| {
            out.list(components, |out, component| {
                out.symbol(component.name);
                out.utf8(component.ty.descriptor());
                out.attributes(|set| set.common(&component.attributes));
            });
        });
        self.table("InnerClasses", &class.inner_classes, |out, row| {
            out.class(row.inner);
            out.optional(row.outer, Output::class);
            out.optional(row.simple_name, Output::symbol);
            out.flags(row.flags);
        });
        if let Some(module) = &class.module {
            module::write(self, module);
        }
        let bootstrap_methods = self.out.pool.take_bootstrap_methods();
        self.table("BootstrapMethods", bootstrap_methods, |out, row| {
            out.index(row[0]);
            out.list(row[1..].iter().copied(), Output::index);
        });
    }

    pub(super) fn of_field(&mut self, field: &FieldAttributes) {
        self.optional("ConstantValue", field.constant_value, |out, value| out.pooled(|pool| pool.constant(value)));
        self.common(&field.common);
    }

    pub(super) fn of_method(&mut self, method: &MethodAttributes) {
        self.table("Exceptions", method.exceptions.iter().copied(), Output::class);
        self.optional("MethodParameters", method.parameters.as_ref(), |out, parameters| {
            out.short_list(parameters, |out, parameter| {
                out.optional(parameter.name, Output::symbol);
                out.flags(parameter.flags);
            });
        });
        self.optional("AnnotationDefault", method.annotation_default.as_deref(), annotations::value);
        self.common(&method.common);
        for (name, lists) in [
            ("RuntimeVisibleParameterAnnotations", &method.parameter_annotations.visible),
            ("RuntimeInvisibleParameterAnnotations", &method.parameter_annotations.invisible),
        ] {
            if !lists.is_empty() {
                self.add(name, |out| out.short_list(lists, |out, list| out.list(list, annotations::annotation)));
            }
        }
    }

    fn common(&mut self, common: &CommonAttributes) {
        self.optional("Signature", common.signature, Output::symbol);
        if common.deprecated {
            self.add("Deprecated", |_| {});
        }
        if common.synthetic {
            self.add("Synthetic", |_| {});
        }
        self.table("RuntimeVisibleAnnotations", &common.annotations.visible, annotations::annotation);
        self.table("RuntimeInvisibleAnnotations", &common.annotations.invisible, annotations::annotation);
        self.type_annotations(&common.type_annotations, |out, on_type| {
            out.bytes(&on_type.target);
            annotations::annotation(out, &on_type.annotation);
        });
        for unknown in common.unknown.iter().filter(|unknown| unknown.is_writable()) {
            self.add_named(unknown.name.as_bytes(), |out| out.bytes(&unknown.bytes));
        }
    }
}
