//! What inlining a method does to the size of the class files.

use jarpress_analysis::{CodeSize, Pool, PoolEntries, PoolEntry, PoolSizes, code_size};
use jarpress_ir::{Function, Op};
use jarpress_program::MethodId;

/// A `method_info` with an empty `Code` attribute.
const DECLARATION: i32 = 26;
const CALL: i32 = 3;
/// Half of the null checks turn out needless.
const NULL_CHECK: i32 = 2;
const STACK_MAP: i32 = 8;
const FRAME: i32 = 4;
/// Values on the caller's operand stack must be spilled to locals while inlined code branches.
const SPILLS: i32 = 2;
const HANDLER: i32 = 8;

pub(crate) struct Cost<'a> {
    sizes: PoolSizes<'a>,
    method: MethodId,
    pub(crate) size: CodeSize,
    entries: PoolEntries,
    /// What one copy adds to a caller's code, less the call.
    per_site: i32,
}

impl<'a> Cost<'a> {
    pub(crate) fn new(sizes: PoolSizes<'a>, method: MethodId, function: &Function) -> Self {
        let (size, uses) = (code_size(function), function.use_counts());
        let mut entries = PoolEntries::default();
        sizes.add_body(function, &mut entries);
        // An argument that is used once, early on, goes straight from the stack to its user.
        let is_straight = function.conts().len() == 1;
        let passing = |&param| match uses[param] {
            0 => -1,
            1 if is_straight => -1,
            _ => 1,
        };
        let this = function.params().first().filter(|_| !sizes.program[method].is_static());
        let first = function.prims_of(function.entry()).next().map(|(_, prim)| prim);
        let checks_this = this.is_none_or(|this| {
            first.is_some_and(|prim| {
                (prim.op.dereferences() || matches!(prim.op, Op::Construct(_))) && prim.args[0] == *this
            })
        });
        let per_site = size.code as i32 - 1 - CALL
            + function.params().iter().map(passing).sum::<i32>()
            + if checks_this { 0 } else { NULL_CHECK }
            + if is_straight { 0 } else { SPILLS }
            + size.frames as i32 * FRAME
            + size.handlers as i32 * HANDLER;
        Self { sizes, method, size, entries, per_site }
    }

    /// What inlining `sites` calls adds to a class with this pool; `is_home` if that is the method's own class.
    pub(crate) fn growth(&self, pool: &Pool, is_home: bool, sites: usize) -> i32 {
        let mut growth = self.per_site * sites as i32;
        for &entry in self.entries.iter().filter(|&&entry| !is_home && pool.users(entry) == 0) {
            growth += self.sizes.of(entry);
        }
        let reference = self.sizes.program[self.method].reference();
        let mut of_call = PoolEntries::default();
        self.sizes.add_method(reference, &mut of_call);
        let calls = pool.users(PoolEntry::Method(reference)).max(1);
        for &entry in of_call.iter().filter(|&&entry| pool.users(entry) <= calls && !self.entries.contains(&entry)) {
            growth -= self.sizes.of(entry);
        }
        growth
    }

    /// What removing the method saves in its class; `keeps_copy` if the body is inlined there too.
    pub(crate) fn removal(&self, home: &Pool, keeps_copy: bool) -> i32 {
        let size = self.size;
        let mut saving = DECLARATION + size.code as i32 + size.frames as i32 * FRAME + size.handlers as i32 * HANDLER;
        saving += if size.frames > 0 { STACK_MAP } else { 0 };
        let descriptor = PoolEntry::MethodDescriptor(self.sizes.program[self.method].proto());
        for &entry in self.entries.iter().filter(|_| !keeps_copy).chain([&descriptor]) {
            saving += if home.users(entry) <= 1 + u32::from(keeps_copy) { self.sizes.of(entry) } else { 0 };
        }
        saving
    }

    /// Whether a copy is no longer than a call.
    pub(crate) fn is_trivial(&self) -> bool {
        self.per_site <= 0
    }
}
