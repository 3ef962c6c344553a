//! What programs use reflection for.

use super::classes::CLASS;
use super::{Scribe, capitalized};
use crate::java::model::{INT, Kind};

impl Scribe<'_> {
    pub(super) fn episode(&mut self) {
        // A direct use gives the optimizers facts that reflection then makes false.
        if self.random.one_in(2) {
            let target = self.any_target();
            self.see(format!("new {}().act()", target.spelling));
        }
        let episodes: [fn(&mut Self); 16] = [
            Self::make,
            Self::make_with_argument,
            Self::make_from_outside,
            Self::load_services,
            Self::call_method,
            Self::use_field,
            Self::use_properties,
            Self::list_methods,
            Self::list_fields,
            Self::read_annotations,
            Self::ask_for_supertypes,
            Self::make_proxy,
            Self::use_classes_as_keys,
            Self::find_constant,
            Self::probe,
            Self::look_into_the_world,
        ];
        self.random.pick(&episodes)(self);
    }

    fn make(&mut self) {
        let target = self.any_target();
        let (_, object) = self.class_and_instance(target);
        match self.random.below(4) {
            0 => self.see(format!("{object} instanceof {}", self.family.role)),
            1 => self.see(format!("(({}) {object}).act()", target.spelling)),
            _ => self.act(&object),
        }
    }

    fn make_with_argument(&mut self) {
        let target = self.any_target();
        let class = self.class_of(target);
        let constructor = match self.random.one_in(2) {
            true => format!("{class}.getDeclaredConstructor(int.class)"),
            false => format!(
                "Arrays.stream({class}.getDeclaredConstructors()).filter(c -> c.getParameterCount() == 1).findAny().get()"
            ),
        };
        let (constructor, argument) = (self.accessible("Constructor<?>", constructor), self.number());
        let object = self.carry("Object", format!("{constructor}.newInstance({argument})"));
        self.act(&object);
    }

    /// The name is unknown to the analysis, which has only the cast of the instance to go by.
    fn make_from_outside(&mut self) {
        let (target, role) = (self.any_target(), &self.family.role);
        let name = self.name_from_outside(&target.name);
        let class = self.class_named(&name);
        if self.random.one_in(3) {
            self.see(format!("{class}.asSubclass({role}.class).getConstructor().newInstance().act()"));
        } else {
            let object = self.instantiate(&class);
            self.act(&object);
        }
    }

    fn load_services(&mut self) {
        let (family, role) = (self.family, &self.family.role);
        let providers = family.targets[1..].iter().map(|target| format!("{}\n", target.name)).collect();
        self.resources.push((format!("META-INF/services/{}.{role}", family.package), providers));
        let service = match self.random.one_in(2) {
            true => self.carry(CLASS, format!("{role}.class")),
            false => {
                let name = self.name(&format!("{}.{role}", family.package));
                self.class_named(&name)
            }
        };
        self.line(format!("for (Object provider : ServiceLoader.load({service}, {})) {{", self.loader()));
        self.act("provider");
        self.line("}");
    }

    fn accessible(&mut self, ty: &str, expression: String) -> String {
        let member = self.carry(ty, expression);
        self.line(format!("{member}.setAccessible(true);"));
        member
    }

    fn call_method(&mut self) {
        let target = self.any_target();
        let ((class, object), argument) = (self.class_and_instance(target), self.number());
        let method = self.random.pick(&target.methods);
        let (name, is_public, is_static) = match self.random.below(6) {
            0 => ("react", true, false),
            1 if self.family.base.is_some() => ("inherited", true, false),
            _ => (method.name, method.is_public(), method.is_static),
        };
        let name = self.name(name);
        if is_public && self.random.one_in(3) {
            let (find, receiver) =
                if is_static { ("findStatic", String::new()) } else { ("findVirtual", object + ", ") };
            let proto = "java.lang.invoke.MethodType.methodType(int.class, int.class)";
            let handle = format!("java.lang.invoke.MethodHandles.lookup().{find}({class}, {name}, {proto})");
            let handle = self.carry("java.lang.invoke.MethodHandle", handle);
            return self.see(format!("(int) {handle}.invoke({receiver}{argument})"));
        }
        let find = if is_public { "getMethod" } else { "getDeclaredMethod" };
        let method = self.accessible("Method", format!("{class}.{find}({name}, int.class)"));
        self.see(format!("(Integer) {method}.invoke({object}, {argument})"));
    }

    fn use_field(&mut self) {
        let target = self.any_target();
        let ((class, object), value) = (self.class_and_instance(target), self.number());
        let declared = self.random.pick(&target.fields);
        let (name, property) = (self.name(declared.name), capitalized(declared.name));
        let find = if declared.is_public() && self.random.one_in(2) { "getField" } else { "getDeclaredField" };
        let (field, typed) = (self.accessible("Field", format!("{class}.{find}({name})")), &target.spelling);
        match self.random.below(3) {
            0 => self.line(format!("(({typed}) {object}).set{property}({value});")),
            1 => self.line(format!("{field}.setInt({object}, {value});")),
            _ => self.line(format!("{field}.set({object}, {value});")),
        }
        match self.random.below(3) {
            0 => self.see(format!("(({typed}) {object}).get{property}()")),
            1 => self.see(format!("{field}.getInt({object})")),
            _ => self.act(&object),
        }
    }

    fn use_properties(&mut self) {
        let target = self.any_target();
        let ((class, object), value) = (self.class_and_instance(target), self.number());
        let names: Vec<String> = target.fields.iter().map(|field| self.name(field.name)).collect();
        self.line(format!("for (String property : new String[] {{ {} }}) {{", names.join(", ")));
        if self.random.one_in(4) {
            let bean = self
                .bind("java.beans.PropertyDescriptor", format!("new java.beans.PropertyDescriptor(property, {class})"));
            self.line(format!("{bean}.getWriteMethod().invoke({object}, {value});"));
            self.see(format!("(Integer) {bean}.getReadMethod().invoke({object})"));
        } else {
            let word = self.capitalize("property");
            let word = self.bind("String", word);
            self.line(format!("{class}.getMethod(\"set\" + {word}, int.class).invoke({object}, {value});"));
            self.see(format!("(Integer) {class}.getMethod(\"get\" + {word}).invoke({object})"));
        }
        self.line("}");
    }

    /// Opens a loop over `member`, in an order that does not depend on the JVM, and perhaps skips those without the mark.
    fn for_each_member(&mut self, ty: &str, listing: String) {
        let (all, mark) = (self.carry(&format!("{ty}[]"), listing), &self.family.mark);
        self.line(format!("Arrays.sort({all}, Comparator.comparing({ty}::getName));"));
        self.line(format!("for ({ty} member : {all}) {{"));
        match self.random.below(4) {
            0 => self.line(format!("if (!member.isAnnotationPresent({mark}.class)) continue;")),
            1 => {
                self.line(format!("if (member.getAnnotation({mark}.class) == null) continue;"));
                self.see(format!("member.getAnnotation({mark}.class).value()"));
            }
            2 => self.line("if (Modifier.isStatic(member.getModifiers())) continue;"),
            _ => {}
        }
    }

    fn list_methods(&mut self) {
        let target = self.any_target();
        let ((class, object), argument) = (self.class_and_instance(target), self.number());
        let listing = self.random.pick(&["getMethods", "getDeclaredMethods"]);
        self.for_each_member("Method", format!("{class}.{listing}()"));
        self.line("if (member.getReturnType() != int.class || member.getParameterCount() != 1) continue;");
        if self.random.one_in(3) {
            self.line("if (member.getName().startsWith(\"on\")) continue;");
        }
        if self.random.one_in(3) {
            self.see("member.getParameterAnnotations()[0].length");
        }
        self.line("member.setAccessible(true);");
        self.see(format!("(Integer) member.invoke({object}, {argument})"));
        self.line("}");
    }

    fn list_fields(&mut self) {
        let target = self.any_target();
        let ((class, object), value) = (self.class_and_instance(target), self.number());
        let listing = self.random.pick(&["getFields", "getDeclaredFields"]);
        self.for_each_member("Field", format!("{class}.{listing}()"));
        self.line("member.setAccessible(true);");
        self.see(format!("(Integer) member.get({object})"));
        if self.random.one_in(2) {
            self.line(format!("member.set({object}, {value});"));
        }
        self.line("}");
        self.act(&object);
    }

    fn read_annotations(&mut self) {
        let (target, mark) = (self.any_target(), &self.family.mark);
        let class = self.class_of(target);
        let element = match self.random.below(4) {
            0 => {
                let name = self.random.pick(&target.fields).name;
                format!("{class}.getDeclaredField({})", self.name(name))
            }
            1 => {
                let name = self.random.pick(&target.methods).name;
                format!("{class}.getDeclaredMethod({}, int.class)", self.name(name))
            }
            _ => class,
        };
        let element = self.carry("AnnotatedElement", element);
        if self.random.one_in(2) {
            self.line(format!("for (Annotation any : {element}.getAnnotations()) {{"));
            let name = self.name("value");
            self.see(format!("(Integer) any.annotationType().getMethod({name}).invoke(any)"));
            return self.line("}");
        }
        let found = self.carry(mark, format!("{element}.getAnnotation({mark}.class)"));
        let value = self.random.pick(&["value()", "level().ordinal()"]);
        self.see(format!("{found} == null ? -1 : {found}.{value}"));
    }

    fn ask_for_supertypes(&mut self) {
        let (target, role) = (self.any_target(), &self.family.role);
        let class = self.class_of(target);
        match self.random.below(4) {
            0 => self.see(format!("{role}.class.isAssignableFrom({class})")),
            1 => self.see(format!("{class}.getEnclosingClass() == null")),
            _ => {
                let question = self.random.pick(&["getInterfaces().length", "getDeclaredAnnotations().length"]);
                self.line(format!(
                    "for ({CLASS} c = {class}; c != Object.class; c = c.getSuperclass()) T.see(c.{question});"
                ));
            }
        }
    }

    fn make_proxy(&mut self) {
        let (family, role) = (self.family, &self.family.role);
        let interface = match self.random.one_in(2) {
            true => self.carry(CLASS, format!("{role}.class")),
            false => {
                let name = self.name(&format!("{}.{role}", family.package));
                self.class_named(&name)
            }
        };
        let (target, mark) = (self.any_target(), &family.mark);
        let answer = match self.random.below(4) {
            0 => format!("method.getName().equals({}) ? 11 : 12", self.name("act")),
            1 => format!("method.isAnnotationPresent({mark}.class) ? method.getAnnotation({mark}.class).value() : -1"),
            2 => format!("method.invoke({}, arguments)", self.class_and_instance(target).1),
            _ => {
                let (class, object) = self.class_and_instance(target);
                format!("{class}.getMethod(method.getName(), method.getParameterTypes()).invoke({object}, arguments)")
            }
        };
        let handler = self.carry("InvocationHandler", format!("(proxy, method, arguments) -> {answer}"));
        let proxy = format!("Proxy.newProxyInstance({}, new {CLASS}[] {{ {interface} }}, {handler})", self.loader());
        let proxy = self.carry("Object", proxy);
        self.see(format!("(({role}) {proxy}).act() + (({role}) {proxy}).react(3)"));
    }

    /// Siblings that could be merged, were they not told apart.
    fn use_classes_as_keys(&mut self) {
        let own = self.fresh("Twin");
        self.member(format!("static abstract class {own} {{ abstract int act(); }}"));
        let mut objects = Vec::new();
        for index in 0..2 + self.random.below(2) {
            let result = self.number();
            self.member(format!("static class {own}x{index} extends {own} {{ int act() {{ return {result}; }} }}"));
            objects.push(self.carry(&own, format!("new {own}x{index}()")));
        }
        let question = *self.random.pick(&["", "", ".getName()", ".getSimpleName()", ".toString()"]);
        let keys: Vec<String> =
            objects.iter().map(|it| self.carry("Object", format!("{it}.getClass(){question}"))).collect();
        if self.random.one_in(3) {
            self.see(format!("{}.equals({})", keys[0], keys[1]));
            return self.see(format!("{}.act()", objects[1]));
        }
        let kind = self.random.pick(&["HashMap", "java.util.concurrent.ConcurrentHashMap"]);
        let map = self.bind("Map<Object, Integer>", format!("new {kind}<>()"));
        keys.iter().zip(&objects).for_each(|(key, object)| self.line(format!("{map}.put({key}, {object}.act());")));
        self.see(format!("{map}.size() * 100 + {map}.get({})", keys[0]));
    }

    fn find_constant(&mut self) {
        let name = self.name(&format!("{}.{}", self.family.package, self.family.level));
        let class = self.class_named(&name);
        let constant = match self.random.below(3) {
            0 => format!("{class}.getEnumConstants()[1]"),
            1 => format!("{class}.getField({}).get(null)", self.name("HIGH")),
            _ => format!("Enum.valueOf((Class) {class}, {})", self.name("HIGH")),
        };
        self.see(format!("((Enum<?>) {constant}).ordinal()"));
    }

    /// Tests whether a class or a member exists, without using it.
    fn probe(&mut self) {
        let target = self.any_target();
        let question = if self.random.one_in(2) {
            let name = if self.random.one_in(3) { format!("{}Absent", target.name) } else { target.name.clone() };
            format!("Class.forName({})", self.name(&name))
        } else {
            // The other class may or may not have it.
            let (class, other) = (self.class_of(target), self.any_target());
            let name = self.random.pick(&other.methods).name;
            format!("{class}.getMethod({}, int.class)", self.name(name))
        };
        self.line(format!("try {{ {question}; T.see(1); }} catch (ReflectiveOperationException e) {{ T.see(2); }}"));
    }

    /// Reaches for the static members of the rest of the program, on which the optimizers have much more to do.
    fn look_into_the_world(&mut self) {
        let Some(world) = self.world else { return self.call_method() };
        let classes = world.classes.iter().filter(|class| class.kind != Kind::Driver);
        let takes_ints = |params: &Vec<_>| params.iter().all(|ty| *ty == INT);
        let members: Vec<_> = classes
            .flat_map(|class| &class.members)
            .filter(|member| member.is_static && member.ty == INT && member.params.as_ref().is_none_or(takes_ints))
            .collect();
        if members.is_empty() {
            return self.use_field();
        }
        let member = *self.random.pick(&members);
        let source_name = world.name(member.owner);
        let (package, nested) = source_name.split_once('.').expect("every class is in a package");
        let (class, name) = (self.name(&format!("{package}.{}", nested.replace('.', "$"))), self.name(&member.name));
        self.line("try {");
        let class = self.class_named(&class);
        if let Some(params) = &member.params {
            let method = self.accessible(
                "Method",
                format!("{class}.getDeclaredMethod({name}{})", ", int.class".repeat(params.len())),
            );
            self.see(format!("(Integer) {method}.invoke(null{})", ", 3".repeat(params.len())));
        } else {
            let field = self.accessible("Field", format!("{class}.getDeclaredField({name})"));
            self.see(format!("{field}.getInt(null)"));
        }
        self.line("} catch (ReflectiveOperationException e) {\nT.caught(e.getCause());\n} catch (LinkageError e) {\nT.caught(e);\n}");
    }
}
