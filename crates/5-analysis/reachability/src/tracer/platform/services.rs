//! Service providers and module descriptors.

use jarpress_classfile::Flags;
use jarpress_names::{Signature, Type};
use jarpress_program::{Cause, Pin, Program};

use crate::entry_points::entry_point_items;
use crate::{Fact, Tracer};

/// Each service with its providers, once for each place that lists some.
pub(super) fn declared(program: &Program) -> impl Iterator<Item = (Type, &[Type])> {
    let modules = program.classes().iter().filter_map(|&class| program[class].attributes.module.as_deref());
    let in_modules = modules.flat_map(|module| &module.provides).map(|it| (it.service, &it.with[..]));
    program.services.iter().map(|service| (service.ty, &service.providers[..])).chain(in_modules)
}

impl Tracer<'_> {
    pub(super) fn keep_modules_and_foreign_services(&mut self) {
        let program = self.program;
        for &class in program.classes().iter().filter(|&&class| program[class].flags.contains(Flags::MODULE)) {
            self.rely_on(class, Pin::KEEP, "is a module descriptor", "it is a module descriptor");
            let main =
                program[class].attributes.module.as_ref().and_then(|module| program.input_class(module.main_class?));
            for item in main.into_iter().flat_map(|main| entry_point_items(program, main)) {
                self.pin(item, Pin::KEEP, &Cause::Platform("it is the entry point of a module"));
            }
        }
        // The library that declares a service can load it, and we do not see when. The JDK does so for drivers and
        // charsets.
        for (service, _) in declared(program).filter(|&(service, _)| program.input_class(service).is_none()) {
            self.keep_providers(service);
        }
    }

    /// Names are not pinned, since the files that list them are written anew.
    pub(super) fn keep_providers(&mut self, service: Type) {
        let Some(providers) = self.platform.providers.remove(&service) else { return };
        let (program, pin, why) = (self.program, Pin::NO_OPTIMIZE | Pin::NO_WIDEN, "it is part of a service");
        let link = if self.current.is_some() { "provides the service" } else { "provides a service of a library" };
        if let Some(class) = program.input_class(service) {
            self.pin(class, pin, &Cause::Platform(why));
        }
        for provider in providers.into_iter().filter_map(|ty| program.input_class(ty)) {
            self.rely_on(provider, pin, link, why);
            self.because_of(Fact::Live(provider.into()), |tracer| {
                if let Some(constructor) = program[provider].method(Signature::DEFAULT_INIT) {
                    tracer.instantiate_unseen(provider, "is a provider");
                    tracer.rely_on(constructor, pin, "constructs the provider", why);
                }
                let factories = program[provider].methods().filter(|&method| {
                    program[method].name() == "provider"
                        && program[method].is_static()
                        && program[method].proto().params().is_empty()
                });
                factories.for_each(|factory| tracer.rely_on(factory, Pin::KEEP, "constructs the provider", why));
            });
        }
    }
}
