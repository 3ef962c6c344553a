//! The ways to obtain a `Class`, and an instance of it.

use super::Scribe;
use super::family::Target;

pub(super) const CLASS: &str = "Class<?>";

impl<'a> Scribe<'a> {
    pub(super) fn any_target(&mut self) -> &'a Target {
        let family = self.family;
        self.random.pick(&family.targets)
    }

    pub(super) fn class_named(&mut self, name: &str) -> String {
        let loader = self.loader();
        let expression = match self.random.below(5) {
            0 => format!("{loader}.loadClass({name})"),
            1 => format!("Class.forName({name}, {}, {loader})", self.random.one_in(2)),
            2 => {
                let load = self.fresh("load");
                self.member(format!(
                    "static {CLASS} {load}(String name) throws Exception {{ return Class.forName(name); }}"
                ));
                format!("{load}({name})")
            }
            _ => format!("Class.forName({name})"),
        };
        self.carry(CLASS, expression)
    }

    pub(super) fn class_of(&mut self, target: &Target) -> String {
        let (spelling, mark, own) = (&target.spelling, &self.family.mark, self.fresh("c"));
        let holder = format!("Holder{own}");
        let expression = match self.random.below(20) {
            0 | 1 => format!("{spelling}.class"),
            2 | 3 => format!("{}.getClass()", self.carry("Object", format!("new {spelling}()"))),
            4 => format!("{spelling}.self()"),
            5 => return self.class_named(&format!("{spelling}.where()")),
            6 => format!("{}.getClass().getComponentType()", self.carry("Object", format!("new {spelling}[0]"))),
            7 => {
                self.member(format!("@{mark}(type = {spelling}.class) static class {holder} {{ }}"));
                format!("{holder}.class.getAnnotation({mark}.class).type()")
            }
            8 => {
                self.member(format!("static class {holder} {{ {spelling} part; }}"));
                format!("{holder}.class.getDeclaredField({}).getType()", self.name("part"))
            }
            9 => {
                self.member(format!("interface {holder} {{ {spelling} make({spelling} like); }}"));
                let part = self.random.pick(&["getReturnType()", "getParameterTypes()[0]"]);
                format!("{holder}.class.getMethods()[0].{part}")
            }
            10 => {
                self.member(format!("static class {holder} extends {spelling} {{ }}"));
                format!("{holder}.class.getSuperclass()")
            }
            11..=13 => self.type_argument(&holder, spelling),
            14 if let Some(host) = &target.host => format!("{host}.class.getDeclaredClasses()[0]"),
            15 if target.host.is_none() => {
                let simple_name = self.name(&target.simple_name);
                let beside = format!("{}.class.getName()", self.class);
                return self
                    .class_named(&format!("{beside}.substring(0, {beside}.lastIndexOf('.') + 1) + {simple_name}"));
            }
            _ => {
                let name = self.name(&target.name);
                return self.class_named(&name);
            }
        };
        self.carry(CLASS, expression)
    }

    /// A class that only a generic signature names.
    fn type_argument(&mut self, holder: &str, class: &str) -> String {
        let generic = match self.random.below(4) {
            0 => {
                self.member(format!("static abstract class {holder}<V> {{ }}"));
                format!("new {holder}<{class}>() {{ }}.getClass().getGenericSuperclass()")
            }
            1 => {
                self.member(format!(
                    "interface Of{holder}<V> {{ }}\nstatic class {holder} implements Of{holder}<{class}> {{ }}"
                ));
                format!("{holder}.class.getGenericInterfaces()[0]")
            }
            2 => {
                self.member(format!("static class {holder} {{ List<{class}> parts; }}"));
                format!("{holder}.class.getDeclaredFields()[0].getGenericType()")
            }
            _ => {
                self.member(format!("interface {holder} {{ Set<{class}> all(); }}"));
                format!("{holder}.class.getMethod({}).getGenericReturnType()", self.name("all"))
            }
        };
        format!("({CLASS}) ((ParameterizedType) {}).getActualTypeArguments()[0]", self.carry("Type", generic))
    }

    /// An `Object` that the constructor without parameters makes.
    pub(super) fn instantiate(&mut self, class: &str) -> String {
        let expression = match self.random.below(4) {
            0 => format!("{class}.newInstance()"),
            1 => format!("{class}.getConstructor().newInstance()"),
            _ => format!("{}.newInstance()", self.carry("Constructor<?>", format!("{class}.getDeclaredConstructor()"))),
        };
        self.carry("Object", expression)
    }

    /// A class and an instance of it, either of which may come from the other.
    pub(super) fn class_and_instance(&mut self, target: &Target) -> (String, String) {
        if self.random.one_in(4) {
            let object = self.carry("Object", format!("new {}()", target.spelling));
            return (self.carry(CLASS, format!("{object}.getClass()")), object);
        }
        let class = self.class_of(target);
        let object = self.instantiate(&class);
        (class, object)
    }

    pub(super) fn act(&mut self, object: &str) {
        let call = *self.random.pick(&["act()", "react(2)"]);
        self.see(format!("(({}) {object}).{call}", self.family.role));
    }
}
