//! Writes classes and their members.

use super::declarations::TOP_LEVEL;
use super::model::{Kind, Member, Ty, Visibility};
use super::{Feature, Local, Role, Scope, Writer};

const STATIC_INITIALIZER_LEVEL: usize = 3;

fn keyword(is_present: bool, keyword: &str) -> &str {
    if is_present { keyword } else { "" }
}

fn modifiers(member: &Member) -> String {
    let visibility = match member.visibility {
        Visibility::Private => "private ",
        Visibility::Package => "",
        Visibility::Protected => "protected ",
        Visibility::Public => "public ",
    };
    let others = [(member.is_static, "static "), (member.is_final, "final "), (member.is_abstract, "abstract ")];
    visibility.to_owned() + &others.map(|(is_present, word)| keyword(is_present, word)).concat()
}

impl Writer<'_> {
    pub(super) fn class(&mut self, index: usize) -> String {
        let (world, class) = (self.world, &self.world.classes[index]);
        self.scope = Scope { class: index, level: STATIC_INITIALIZER_LEVEL, ..Scope::default() };
        let mut text = self.header();
        match class.kind {
            Kind::Driver => text += &self.run_method(),
            Kind::Enum => text += &self.constants(),
            _ => {}
        }
        for member in &class.members {
            text += &self.scoped(|writer| match member.params {
                None => writer.field(member),
                Some(_) => {
                    (writer.scope.has_this, writer.scope.can_call_super) = (!member.is_static, !member.is_static);
                    writer.method(member, class.kind == Kind::Interface)
                }
            });
        }
        if matches!(class.kind, Kind::Concrete | Kind::Abstract)
            && self.has(Feature::StaticEffects)
            && self.random.one_in(2)
        {
            let statements = self.block(2);
            let statements = if self.random.one_in(6) { statements } else { guarded(&statements) };
            text += &format!("static {{\n{statements}}}\n");
        }
        if class.kind != Kind::Record {
            (0..class.constructors.len())
                .for_each(|position| text += &self.scoped(|writer| writer.constructor(position)));
        }
        if class.has_to_string {
            text += &format!("public String toString() {{\nT.see({index});\nreturn \"c{index}\";\n}}\n");
        }
        for nested in (index..world.classes.len()).filter(|&other| world.classes[other].host == Some(index)) {
            text += &self.class(nested);
        }
        text + "}\n"
    }

    fn header(&self) -> String {
        let (world, class) = (self.world, &self.world.classes[self.scope.class]);
        let mut text = [keyword(class.is_public, "public "), keyword(class.host.is_some(), "static ")].concat();
        text += match class.kind {
            Kind::Concrete | Kind::Driver => "class ",
            Kind::Abstract => "abstract class ",
            Kind::Interface => "interface ",
            Kind::Enum => "enum ",
            Kind::Record => "record ",
        };
        text.extend([&class.name, keyword(class.type_argument.is_some(), "<X>")]);
        if class.kind == Kind::Record {
            let fields = class.members.iter().filter(|member| member.params.is_none());
            let components: Vec<String> =
                fields.map(|field| format!("{} {}", world.spell(&field.ty), field.name)).collect();
            text += &format!("({})", components.join(", "));
        }
        match class.superclass {
            Some(parent) => text += &format!(" extends {}", world.name(parent)),
            None => text += keyword(class.is_throwable, " extends RuntimeException"),
        }
        let interfaces: Vec<String> =
            class.interfaces.iter().map(|&interface| world.spell(&Ty::Class(interface))).collect();
        let relation = if class.kind == Kind::Interface { " extends " } else { " implements " };
        text + keyword(!interfaces.is_empty(), relation) + &interfaces.join(", ") + " {\n"
    }

    /// Each step starts from one class, so that little of the program is dead.
    fn run_method(&mut self) -> String {
        self.scope.level = TOP_LEVEL;
        let world = self.world;
        let drivers = world.classes.iter().filter(|class| class.kind == Kind::Driver).count();
        let mut text = "public static void run() {\n".to_owned();
        for class in 0..world.classes.len() - drivers {
            let is_near = world.classes[class].package == world.classes[self.scope.class].package;
            if is_near || (world.classes[class].is_public && self.random.one_in(3)) {
                text += &guarded(&self.scoped(|writer| writer.exercise(class)));
                text += "T.print();\n";
            }
        }
        text + "}\n"
    }

    fn exercise(&mut self, class: usize) -> String {
        let (world, ty) = (self.world, Ty::Class(class));
        let mut text = self.declaration(ty.clone());
        let object = self.scope.locals[0].text.clone();
        for member in world.members(class) {
            if world.can_access(self.scope.class, class, member) && !self.random.one_in(3) {
                let target = if member.is_static { world.name(class) } else { object.clone() };
                let usage = self.usage(&target, member, 1);
                let statement = self.observation(&usage, &member.ty);
                text += &if self.random.one_in(2) { guarded(&statement) } else { statement };
            }
        }
        text + &self.block(2)
    }

    fn constants(&mut self) -> String {
        let (index, count) = (self.scope.class, self.world.classes[self.scope.class].constants);
        self.scoped(|writer| {
            writer.scope.is_initializing = true;
            writer.scope.level = usize::from(writer.has(Feature::StaticEffects));
            let constant = |number: usize| {
                let params = writer.random.pick(&writer.world.classes[index].constructors);
                let arguments = writer.arguments(params, 0);
                let has_body = writer.has(Feature::AnonymousClasses) && writer.random.one_in(4);
                format!(
                    "K{number}({arguments}){},\n",
                    if has_body { writer.anonymous_body(index) } else { String::new() }
                )
            };
            (0..count).map(constant).collect::<String>() + ";\n"
        })
    }

    /// Constructors assign the final instance fields.
    fn field(&mut self, field: &Member) -> String {
        if self.world.classes[field.owner].kind == Kind::Record {
            return String::new();
        }
        let is_volatile = !field.is_final && self.has(Feature::Locks) && self.random.one_in(4);
        let declaration = format!(
            "{}{}{} {}",
            modifiers(field),
            keyword(is_volatile, "volatile "),
            self.world.spell(&field.ty),
            field.name
        );
        if if field.is_final {
            !field.is_static
        } else {
            self.random.one_in(if field.ty.is_reference() { 6 } else { 2 })
        } {
            return declaration + ";\n";
        }
        if !field.is_static {
            self.enter_constructor();
        }
        let has_effects = self.has(if field.is_static { Feature::StaticEffects } else { Feature::InstanceEffects });
        let value = if has_effects { self.value(&field.ty, 1) } else { self.leaf(&field.ty) };
        format!("{declaration} = {value};\n")
    }

    fn enter_constructor(&mut self) {
        self.scope.level = self.world.classes[self.scope.class].level;
        (self.scope.is_initializing, self.scope.has_this) = (true, self.has(Feature::InstanceEffects));
    }

    fn constructor(&mut self, position: usize) -> String {
        let (world, class) = (self.world, &self.world.classes[self.scope.class]);
        let params = self.parameters(&class.constructors[position]);
        let mut text = format!("{}{}({params}) {{\n", keyword(class.kind != Kind::Enum, "public "), class.name);
        self.enter_constructor();
        let has_effects = std::mem::take(&mut self.scope.has_this);
        let delegates = position > 0 && !self.random.one_in(3);
        if delegates {
            text += &format!("this({});\n", self.arguments(&class.constructors[0], usize::from(has_effects)));
        } else if let Some(parent) = class.superclass {
            let params = self.random.pick(&world.classes[parent].constructors);
            text += &format!("super({});\n", self.arguments(params, usize::from(has_effects)));
        }
        self.scope.has_this = has_effects;
        for field in class.members.iter().filter(|member| member.params.is_none() && !member.is_static) {
            if has_effects && self.random.one_in(3) {
                text += &self.block(1);
            }
            if if field.is_final { !delegates } else { self.random.one_in(3) } {
                text += &format!("this.{} = {};\n", field.name, self.value(&field.ty, usize::from(has_effects)));
            }
        }
        text + &if has_effects && self.random.one_in(2) { self.block(1) } else { String::new() } + "}\n"
    }

    /// Declares them in the scope.
    pub(super) fn parameters(&mut self, types: &[Ty]) -> String {
        let parameter = |ty: &Ty| {
            let (name, is_final) = (self.fresh("a"), !self.random.one_in(3));
            self.scope.locals.push(Local {
                text: name.clone(),
                ty: ty.clone(),
                role: if is_final { Role::Final } else { Role::Assignable },
            });
            format!("{}{} {name}", keyword(is_final, "final "), self.world.spell(ty))
        };
        types.iter().map(parameter).collect::<Vec<String>>().join(", ")
    }

    pub(super) fn method(&mut self, method: &Member, is_in_interface: bool) -> String {
        let params = self.parameters(method.params.as_deref().unwrap_or_default());
        let signature = format!("{} {}({params})", self.world.spell(&method.ty), method.name);
        if method.is_abstract {
            // A method that uses the type parameter makes javac give its implementations bridge methods.
            let argument = self.world.classes[method.owner].type_argument.as_ref();
            let is_first = self.world.classes[..method.owner]
                .iter()
                .flat_map(|class| &class.members)
                .all(|it| it.name != method.name);
            let generic = argument
                .filter(|_| is_first)
                .map(|argument| signature.replacen(&format!("{} ", self.world.spell(argument)), "X ", 1));
            let generic = generic
                .zip(argument)
                .map(|(text, argument)| text.replace(&format!("(final {} ", self.world.spell(argument)), "(X "));
            return format!("{}{};\n", modifiers(method), generic.unwrap_or(signature));
        }
        let is_default = is_in_interface && !method.is_static && method.visibility == Visibility::Public;
        let is_synchronized = !is_in_interface && self.has(Feature::Locks) && self.random.one_in(6);
        let extra = [keyword(is_default, "default "), keyword(is_synchronized, "synchronized ")].concat();
        format!("{}{extra}{signature} {{\n{}}}\n", modifiers(method), self.body(method))
    }

    pub(super) fn body(&mut self, method: &Member) -> String {
        (self.scope.level, self.scope.result) = (method.level, Some(method.ty.clone()));
        let count = self.random.below(if self.scope.nesting == 0 { 2 + method.level } else { 2 });
        let statements: String = (0..count).map(|_| self.statement()).collect();
        let depth = self.random.below(3);
        if method.ty == Ty::Void {
            statements
        } else {
            format!("{statements}return {};\n", self.value(&method.ty, depth))
        }
    }
}

fn guarded(statements: &str) -> String {
    format!("try {{\n{statements}}} catch (Throwable e) {{ T.caught(e); }}\n")
}
