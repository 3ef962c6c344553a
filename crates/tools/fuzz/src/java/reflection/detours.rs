//! The ways that a value of any type can take before it is used.

use super::Scribe;

impl Scribe<'_> {
    /// The same value, after any number of detours.
    pub(super) fn carry(&mut self, ty: &str, expression: impl AsRef<str>) -> String {
        let mut value = self.bind(ty, expression);
        while self.random.one_in(3) {
            let arrived = self.detour(ty, &value);
            value = self.bind(ty, arrived);
        }
        value
    }

    fn detour(&mut self, ty: &str, value: &str) -> String {
        let name = self.fresh("d");
        match self.random.below(16) {
            0 => {
                self.member(format!("static {ty} {name};"));
                self.line(format!("{name} = {value};"));
                name
            }
            1 => {
                let members = format!("final {ty} held;\nBox{name}({ty} held) {{ this.held = held; }}\n");
                self.member(format!("static class Box{name} {{\n{members}}}"));
                format!("new Box{name}({value}).held")
            }
            2 => {
                self.member(format!("static class Cell{name}<V> {{\nV held;\nV get() {{ return held; }}\n}}"));
                let cell = self.bind(&format!("Cell{name}<{ty}>"), format!("new Cell{name}<>()"));
                self.line(format!("{cell}.held = {value};"));
                format!("{cell}.get()")
            }
            3 => format!("{}[1]", self.bind(&format!("{ty}[]"), format!("{{ null, {value} }}"))),
            4 => {
                let [from, to] = [value, "null"].map(|it| self.bind("Object[]", format!("{{ {it} }}")));
                self.line(format!("System.arraycopy({from}, 0, {to}, 0, 1);"));
                format!("({ty}) {to}[0]")
            }
            5 => {
                self.member(format!("static final List<{ty}> {name} = new ArrayList<>();"));
                self.line(format!("{name}.add({value});"));
                format!("{name}.{}", self.random.pick(&["get(0)", "iterator().next()", "remove(0)"]))
            }
            6 => {
                self.member(format!("static final Map<Integer, {ty}> {name} = new HashMap<>();"));
                self.line(format!("{name}.put(1, {value});"));
                format!(
                    "{name}.{}",
                    self.random.pick(&["get(1)", "values().iterator().next()", "getOrDefault(1, null)"])
                )
            }
            7 => {
                let map = self.bind(&format!("Map<{ty}, Integer>"), "new LinkedHashMap<>()");
                self.line(format!("{map}.put({value}, 1);"));
                format!("{map}.entrySet().iterator().next().getKey()")
            }
            8 => {
                self.member(format!("static {ty} {name}({ty} a, int n) {{ return n > 0 ? {name}(a, n - 1) : a; }}"));
                format!("{name}({value}, T.small())")
            }
            9 => {
                self.member(format!("static Object {name}(Object... all) {{ return all[all.length - 1]; }}"));
                format!("({ty}) {name}(1, {value})")
            }
            10 => format!("{}.get()", self.bind(&format!("Supplier<{ty}>"), format!("() -> {value}"))),
            11 => {
                self.member(format!("static {ty} {name};\nstatic void set{name}({ty} a) {{ {name} = a; }}"));
                let setter = self.bind(&format!("Consumer<{ty}>"), format!("{}::set{name}", self.class));
                self.line(format!("{setter}.accept({value});"));
                name
            }
            12 => {
                format!(
                    "Collections.<{ty}>singletonList({value}).stream().filter(Objects::nonNull).findFirst().orElse(null)"
                )
            }
            13 => {
                let kind = *self.random.pick(&["ThreadLocal", "java.util.concurrent.atomic.AtomicReference"]);
                let holder = self.bind(&format!("{kind}<{ty}>"), format!("new {kind}<>()"));
                self.line(format!("{holder}.set({value});"));
                format!("{holder}.get()")
            }
            14 => {
                self.member(format!("interface Source{name} {{ {ty} get(); }}"));
                format!("((Source{name}) new Source{name}() {{ public {ty} get() {{ return {value}; }} }}).get()")
            }
            _ => {
                let members = format!("{ty} held;\nJump{name}({ty} held) {{ this.held = held; }}\n");
                self.member(format!("static class Jump{name} extends Exception {{\n{members}}}"));
                self.line(format!("{ty} {name};"));
                self.line(format!(
                    "try {{ throw new Jump{name}({value}); }} catch (Jump{name} e) {{ {name} = e.held; }}"
                ));
                name
            }
        }
    }
}
