//! Translates the names that are known only at run time.
//!
//! A name may be pieced together, or come from a resource or from the user. It then still spells the old package. So a
//! look-up by such a name calls a forwarder in a class that is added to the jar:
//!
//! ```java
//! public final class Loader$$Relocated {
//!     private static final Properties classes = …;      // com.google.gson.Gson=shop.shaded.gson.Gson
//!     public static Class forName(String name) { return Class.forName(classes.getProperty(name, name)); }
//! }
//! ```
//!
//! The class is in the same jar as its callers, so a method that asks for its caller's class loader gets the same answer.

use indexmap::{IndexMap, IndexSet};
use jarpress_classfile::{ClassFile, FieldInfo, Flags, Instruction, ReadError, Remap, StackOp, Version};
use jarpress_ir::{Function, Op, Value};
use jarpress_names::{CallSite, Constant, FieldAccess, FieldRef, InvokeKind, Kind, MethodRef, Proto, Symbol, Type};
use jarpress_program::{Bodies, Body, ClassId, MethodId, Program, remap_op};

use super::helpers;
use super::moves::split_release;
use crate::spellings::{Lookup, Sense, text_of};

/// A string constant may take 65,535 bytes.
const CHUNK_SIZE: usize = 60_000;

/// The new name for each old one, for each kind of look-up.
#[derive(Default)]
pub(super) struct Tables(IndexMap<Sense, IndexMap<String, String>>);

impl Tables {
    fn add(&mut self, sense: Sense, old: String, new: String) {
        self.0.entry(sense).or_default().insert(old, new);
    }

    pub(super) fn get(&self, sense: Sense, old: &str) -> Option<&str> {
        self.0.get(&sense)?.get(old).map(String::as_str)
    }

    /// A `Class` takes an absolute path with a slash in front, and a class loader takes it without.
    fn add_path(&mut self, old: &str, new: &str) {
        self.add(Sense::Path, format!("/{old}"), format!("/{new}"));
        self.add(Sense::Path, old.into(), new.into());
    }

    pub(super) fn add_resource(&mut self, old: &str, new: &str) {
        let [old, new] = [old, new].map(|path| split_release(path).1);
        self.add_path(old, new);
        if let (Some(old), Some(new)) = (old.strip_suffix('/'), new.strip_suffix('/')) {
            self.add_path(old, new);
        }
        if let (Some(old), Some(new)) = (old.strip_suffix(".properties"), new.strip_suffix(".properties")) {
            self.add_bundle(old, new);
        }
    }

    pub(super) fn add_class(&mut self, old: Type, new: Type, is_bundle: bool, is_service: bool) {
        let [old, new] = [old, new].map(|ty| ty.to_string());
        let [old_stem, new_stem] = [&old, &new].map(|name| name.replace('.', "/"));
        self.add_path(&format!("{old_stem}.class"), &format!("{new_stem}.class"));
        if is_service {
            self.add_path(&format!("META-INF/services/{old}"), &format!("META-INF/services/{new}"));
        }
        if is_bundle {
            self.add_bundle(&old_stem, &new_stem);
        }
        self.add(Sense::Class, format!("[L{old};"), format!("[L{new};"));
        self.add(Sense::Class, old, new);
    }

    /// `shop/Text_de_CH` is found by the base names `shop.Text` and `shop/Text`.
    fn add_bundle(&mut self, old: &str, new: &str) {
        let file = old.rsplit('/').next().unwrap_or(old);
        for cut in file.match_indices('_').map(|(start, _)| file.len() - start).chain([0]) {
            let [old, new] = [old, new].map(|stem| &stem[..stem.len() - cut]);
            self.add(Sense::Bundle, old.replace('/', "."), new.replace('/', "."));
            self.add(Sense::Bundle, old.into(), new.into());
        }
    }
}

/// Sends each look-up by a name that is not constant to a forwarder, and adds a class of forwarders to each jar that
/// needs one.
pub(super) fn install(program: &mut Program, bodies: &mut Bodies, tables: &Tables) -> Result<(), ReadError> {
    let mut jars: IndexMap<Option<usize>, Vec<MethodId>> = IndexMap::new();
    for method in program.methods() {
        let mut probe = Redirect { program, tables, helper: Type::OBJECT, used: IndexSet::new() };
        match bodies.of(program, method) {
            Body::Lifted(function) => drop(probe.function(function)),
            Body::Bytecode(code) => code.decode()?.into_owned().remap(&mut probe),
            Body::Absent => {}
        }
        if !probe.used.is_empty() {
            jars.entry(program.jar_of(program[method].holder())).or_default().push(method);
        }
    }
    for callers in jars.into_values() {
        // Beside a class that has moved, the new one adds nothing to a library's own packages.
        let has_moved = |&class: &ClassId| program[class].ty() != program[class].original();
        let first = program[callers[0]].holder();
        let is_in_jar = |&class: &ClassId| program.jar_of(class) == program.jar_of(first);
        let neighbour = program.classes().iter().copied().filter(is_in_jar).find(has_moved).unwrap_or(first);
        let helper = helpers::free_name(program, program[neighbour].ty(), "$$Relocated");

        let mut used = IndexSet::new();
        for method in callers {
            let mut redirect = Redirect { program, tables, helper, used };
            let code = program[method].code.as_ref().map(|code| code.decode().map(|it| it.into_owned())).transpose()?;
            let code = code.map(|mut code| (code.remap(&mut redirect), code).1);
            if let Some(function) = bodies.get_mut(method) {
                for (value, op) in redirect.function(function) {
                    function.as_prim_mut(value).expect("it is a primitive").op = op;
                }
            }
            used = redirect.used;
            code.into_iter().for_each(|code| bodies.set_bytecode(program, method, code));
        }
        helpers::add(program, helper_class(helper, &used, tables), neighbour);
    }
    Ok(())
}

/// Turns look-ups into calls of forwarders, and notes which forwarders that takes.
struct Redirect<'a> {
    program: &'a Program,
    tables: &'a Tables,
    helper: Type,
    used: IndexSet<Lookup>,
}

impl Redirect<'_> {
    /// The operations that change. A constant name has been rewritten already.
    fn function(&mut self, function: &Function) -> Vec<(Value, Op)> {
        let mut changes = Vec::new();
        for (value, prim) in function.prims() {
            let is_dynamic = |lookup: Lookup| text_of(function, prim.args[lookup.operand]).is_none();
            let may_change = match prim.op {
                Op::Invoke(kind, method) => Lookup::of(self.program, kind, method).is_some_and(is_dynamic),
                op => matches!(op, Op::InvokeDynamic(_)),
            };
            changes.extend(may_change.then(|| (value, remap_op(prim.op, self))));
        }
        changes
    }
}

impl Remap for Redirect<'_> {
    fn class(&mut self, class: Type) -> Type {
        class
    }

    fn method(&mut self, kind: InvokeKind, method: MethodRef) -> (InvokeKind, MethodRef) {
        match Lookup::of(self.program, kind, method).filter(|it| self.tables.0.contains_key(&it.sense)) {
            Some(lookup) => {
                self.used.insert(lookup);
                (InvokeKind::Static, forwarder(self.helper, lookup))
            }
            None => (kind, method),
        }
    }

    /// A method reference such as `loader::loadClass` is forwarded too, unless it is serializable and so known by name.
    fn call_site(&mut self, site: CallSite) -> CallSite {
        if !site.is_lambda() || site.args.len() > 3 {
            return site;
        }
        let mut data = self.call_site_parts(site);
        // What a static method captures must have exactly the type of its parameter.
        if let Some(Constant::MethodHandle(target)) = data.args.get(1).filter(|&new| Some(new) != site.args.get(1))
            && let Some(captured) = target.method().and_then(|it| it.proto.params().get(..site.proto.params().len()))
        {
            data.proto = Proto::new(captured, site.proto.result());
        }
        CallSite::new(data)
    }
}

fn forwarder(helper: Type, Lookup { method, has_receiver, .. }: Lookup) -> MethodRef {
    let params: Vec<Type> =
        has_receiver.then_some(method.holder).into_iter().chain(method.proto.params().iter().copied()).collect();
    MethodRef { holder: helper, name: method.name, proto: Proto::new(&params, method.proto.result()) }
}

/// No method of the class branches, so it needs no stack map frames.
fn helper_class(helper: Type, lookups: &IndexSet<Lookup>, tables: &Tables) -> ClassFile {
    let properties = Type::class("java/util/Properties");
    let table = |sense: Sense| FieldRef { holder: helper, name: Symbol::new(&format!("{sense:?}")), ty: properties };
    let senses: IndexSet<Sense> = lookups.iter().map(|lookup| lookup.sense).collect();
    let field = |&sense: &Sense| FieldInfo {
        flags: Flags::PRIVATE | Flags::STATIC | Flags::FINAL,
        name: table(sense).name,
        ty: properties,
        attributes: Default::default(),
    };
    let fill = senses.iter().flat_map(|&sense| fill_table(table(sense), &tables.0[&sense]));
    let initializer = MethodRef { holder: helper, name: Symbol::CLINIT, proto: Proto::new(&[], Type::VOID) };
    let mut methods = vec![helpers::method(initializer, fill.chain([Instruction::Return(None)]).collect())];
    methods
        .extend(lookups.iter().map(|&it| helpers::method(forwarder(helper, it), forward(helper, it, table(it.sense)))));
    helpers::class(helper, Version::java(6), senses.iter().map(field).collect(), methods)
}

/// `field = new Properties(); field.load(new StringReader("old=new\n…"));`
fn fill_table(field: FieldRef, entries: &IndexMap<String, String>) -> Vec<Instruction> {
    use Instruction::{Field, Invoke, New, Push, Stack};
    let mut chunks = vec![String::new()];
    for (old, new) in entries {
        let line = format!("{}={}\n", escaped(old), escaped(new));
        match chunks.last_mut().filter(|chunk| chunk.len() + line.len() <= CHUNK_SIZE) {
            Some(chunk) => *chunk += &line,
            None => chunks.push(line),
        }
    }
    let construct =
        |class: &str, descriptor: &str| Invoke(InvokeKind::Special, MethodRef::known(class, "<init>", descriptor));
    let mut code = vec![New(field.ty), Stack(StackOp::Dup), construct("java/util/Properties", "()V")];
    for chunk in chunks {
        code.extend([
            Stack(StackOp::Dup),
            New(Type::class("java/io/StringReader")),
            Stack(StackOp::Dup),
            Push(Constant::String(Symbol::new(&chunk))),
            construct("java/io/StringReader", "(Ljava/lang/String;)V"),
            Invoke(InvokeKind::Virtual, MethodRef::known("java/util/Properties", "load", "(Ljava/io/Reader;)V")),
        ]);
    }
    code.push(Field(FieldAccess::PutStatic, field));
    code
}

/// A key or a value of a properties file.
fn escaped(text: &str) -> String {
    let escape = |unit: u16| match u8::try_from(unit) {
        Ok(byte) if byte.is_ascii_alphanumeric() || b"./$_-".contains(&byte) => char::from(byte).to_string(),
        _ => format!("\\u{unit:04x}"),
    };
    text.encode_utf16().map(escape).collect()
}

/// Passes all operands on, with `table.getProperty(name, name)` in the place of the name.
fn forward(helper: Type, lookup: Lookup, table: FieldRef) -> Vec<Instruction> {
    use Instruction::{Field, Invoke, Load, Return};
    let get = MethodRef::known(
        "java/util/Properties",
        "getProperty",
        "(Ljava/lang/String;Ljava/lang/String;)Ljava/lang/String;",
    );
    let (mut code, mut slot) = (Vec::new(), 0);
    for (operand, ty) in forwarder(helper, lookup).proto.params().iter().enumerate() {
        let load = Load(ty.kind().unwrap_or(Kind::Reference), slot);
        if operand == lookup.operand {
            code.extend([Field(FieldAccess::GetStatic, table), load.clone(), load, Invoke(InvokeKind::Virtual, get)]);
        } else {
            code.push(load);
        }
        slot += ty.slots();
    }
    let kind = if lookup.has_receiver { InvokeKind::Virtual } else { InvokeKind::Static };
    code.extend([Invoke(kind, lookup.method), Return(lookup.method.proto.result().kind())]);
    code
}
