//! A library that tells `Jni.java` what native code looks up. No Java code runs for a look-up, so this part is native.
//!
//! Once loaded, it replaces entries of the JVM's table of JNI functions, which JVM TI allows at any time. Each
//! replacement calls the original, and reports what that found unless it belongs to the boot loader.
//!
//! All of it is `unsafe`, as C would be. It is sound if each function is called with the signature that the JNI and
//! JVM TI specifications give for its number, and if native code passes what JNI demands.

#![allow(unsafe_code, unsafe_op_in_unsafe_fn, reason = "every step is a call through the JVM's tables")]

use std::ffi::{c_char, c_void};
use std::mem::transmute;
use std::ptr::{null, null_mut};
use std::sync::OnceLock;

type Table = *mut *const c_void;
/// A `JavaVM*`, a `JNIEnv*` or a `jvmtiEnv*`.
type Env = *const Table;
/// A reference to an object, or the id of a member.
type Handle = *mut c_void;
type Text = *const c_char;

/// `JNINativeMethod`
#[repr(C)]
struct NativeMethod {
    name: Text,
    descriptor: Text,
    code: *const c_void,
}

/// `jvalue`
#[repr(C)]
union Argument {
    object: Handle,
    widest: i64,
}

const JNI_VERSION_1_8: i32 = 0x0001_0008;
const JVMTI_VERSION_1_2: i32 = 0x3001_0200;

// An index into the table of `JavaVM`.
const GET_ENV: usize = 6;

// Indices into the table of `JNIEnv`.
const FIND_CLASS: usize = 6;
const THROW_NEW: usize = 14;
const EXCEPTION_CLEAR: usize = 17;
const PUSH_LOCAL_FRAME: usize = 19;
const POP_LOCAL_FRAME: usize = 20;
const NEW_GLOBAL_REF: usize = 21;
const ALLOC_OBJECT: usize = 27;
const GET_METHOD_ID: usize = 33;
const GET_FIELD_ID: usize = 94;
const GET_STATIC_METHOD_ID: usize = 113;
const CALL_STATIC_VOID_METHOD_A: usize = 143;
const GET_STATIC_FIELD_ID: usize = 144;
const NEW_STRING_UTF: usize = 167;
const REGISTER_NATIVES: usize = 215;
const EXCEPTION_CHECK: usize = 228;

// Indices into the table of `jvmtiEnv`, whose specification counts from 1.
const GET_CLASS_LOADER: usize = 57 - 1;
const GET_FIELD_DECLARING_CLASS: usize = 61 - 1;
const GET_METHOD_DECLARING_CLASS: usize = 65 - 1;
const SET_JNI_FUNCTION_TABLE: usize = 120 - 1;
const GET_JNI_FUNCTION_TABLE: usize = 121 - 1;

/// Calls the function at an index of a table, with these types.
macro_rules! call {
    ($table:expr, $index:expr, ($($argument:expr => $ty:ty),*) $(-> $result:ty)?) => {
        transmute::<*const c_void, unsafe extern "system" fn($($ty),*) $(-> $result)?>(*$table.add($index))($($argument),*)
    };
}

struct Agent {
    jvmti: Env,
    /// The JNI functions as they were.
    jni: Table,
    /// The class `Jni`, and its method `found`.
    listener: Handle,
    found: Handle,
}

// SAFETY: A JVM TI environment, a global reference and a method id hold on every thread, and the table is only read.
unsafe impl Send for Agent {}
// SAFETY: As above.
unsafe impl Sync for Agent {}

static AGENT: OnceLock<Agent> = OnceLock::new();

fn agent() -> &'static Agent {
    AGENT.get().expect("it is set before the table is replaced")
}

/// The JVM calls this when it loads the library, and refuses the library if the result is no version.
#[unsafe(no_mangle)]
unsafe extern "system" fn JNI_OnLoad(vm: Env, _reserved: *mut c_void) -> i32 {
    install(vm).map_or(-1, |()| JNI_VERSION_1_8)
}

unsafe fn install(vm: Env) -> Option<()> {
    let environment = |version: i32| {
        let mut env: Env = null();
        (call!(*vm, GET_ENV, (vm => Env, &mut env => *mut Env, version => i32) -> i32) == 0).then_some(env)
    };
    let (env, jvmti) = (environment(JNI_VERSION_1_8)?, environment(JVMTI_VERSION_1_2)?);
    let copy_of_table = || {
        let mut table: Table = null_mut();
        (call!(*jvmti, GET_JNI_FUNCTION_TABLE, (jvmti => Env, &mut table => *mut Table) -> i32) == 0).then_some(table)
    };
    let (jni, hooked) = (copy_of_table()?, copy_of_table()?);

    let class = present(call!(jni, FIND_CLASS, (env => Env, c"jarpress/agent/Jni".as_ptr() => Text) -> Handle))?;
    let listener = present(call!(jni, NEW_GLOBAL_REF, (env => Env, class => Handle) -> Handle))?;
    let (name, descriptor) = (c"found".as_ptr(), c"(Ljava/lang/Class;Ljava/lang/String;Ljava/lang/String;)V".as_ptr());
    let found =
        call!(jni, GET_STATIC_METHOD_ID, (env => Env, class => Handle, name => Text, descriptor => Text) -> Handle);
    AGENT.set(Agent { jvmti, jni, listener, found: present(found)? }).ok()?;

    for (index, replacement) in [
        (FIND_CLASS, find_class as *const c_void),
        (THROW_NEW, throw_new as *const c_void),
        (ALLOC_OBJECT, alloc_object as *const c_void),
        (GET_METHOD_ID, get_member_id::<GET_METHOD_ID> as *const c_void),
        (GET_STATIC_METHOD_ID, get_member_id::<GET_STATIC_METHOD_ID> as *const c_void),
        (GET_FIELD_ID, get_member_id::<GET_FIELD_ID> as *const c_void),
        (GET_STATIC_FIELD_ID, get_member_id::<GET_STATIC_FIELD_ID> as *const c_void),
        (REGISTER_NATIVES, register_natives as *const c_void),
    ] {
        *hooked.add(index) = replacement;
    }
    (call!(*jvmti, SET_JNI_FUNCTION_TABLE, (jvmti => Env, hooked => Table) -> i32) == 0).then_some(())
}

fn present(handle: Handle) -> Option<Handle> {
    (!handle.is_null()).then_some(handle)
}

unsafe extern "system" fn find_class(env: Env, name: Text) -> Handle {
    let class = call!(agent().jni, FIND_CLASS, (env => Env, name => Text) -> Handle);
    report(env, || class, null(), null());
    class
}

unsafe extern "system" fn alloc_object(env: Env, class: Handle) -> Handle {
    report(env, || class, null(), null());
    call!(agent().jni, ALLOC_OBJECT, (env => Env, class => Handle) -> Handle)
}

unsafe extern "system" fn throw_new(env: Env, class: Handle, message: Text) -> i32 {
    let descriptor = if message.is_null() { c"()V" } else { c"(Ljava/lang/String;)V" };
    report(env, || class, c"<init>".as_ptr(), descriptor.as_ptr());
    call!(agent().jni, THROW_NEW, (env => Env, class => Handle, message => Text) -> i32)
}

unsafe extern "system" fn get_member_id<const INDEX: usize>(
    env: Env,
    class: Handle,
    name: Text,
    descriptor: Text,
) -> Handle {
    let &Agent { jvmti, jni, .. } = agent();
    let id = call!(jni, INDEX, (env => Env, class => Handle, name => Text, descriptor => Text) -> Handle);
    let declaring_class = || {
        let mut holder: Handle = null_mut();
        if matches!(INDEX, GET_FIELD_ID | GET_STATIC_FIELD_ID) {
            call!(*jvmti, GET_FIELD_DECLARING_CLASS, (jvmti => Env, class => Handle, id => Handle, &mut holder => *mut Handle) -> i32);
        } else {
            call!(*jvmti, GET_METHOD_DECLARING_CLASS, (jvmti => Env, id => Handle, &mut holder => *mut Handle) -> i32);
        }
        holder
    };
    if !id.is_null() {
        report(env, declaring_class, name, descriptor);
    }
    id
}

unsafe extern "system" fn register_natives(env: Env, class: Handle, methods: *const NativeMethod, count: i32) -> i32 {
    let status = call!(agent().jni, REGISTER_NATIVES, (env => Env, class => Handle, methods => *const NativeMethod, count => i32) -> i32);
    for method in (0..count as isize).map(|index| &*methods.offset(index)) {
        report(env, || class, method.name, method.descriptor);
    }
    status
}

/// Calls `Jni.found`, and leaves no reference and no exception behind. `class` is called in a frame of references.
unsafe fn report(env: Env, class: impl FnOnce() -> Handle, name: Text, descriptor: Text) {
    let &Agent { jvmti, jni, listener, found } = agent();
    // A look-up that fails throws. Java cannot be called then, and there is nothing to keep.
    let has_thrown = || call!(jni, EXCEPTION_CHECK, (env => Env) -> u8) != 0;
    if has_thrown() {
        return;
    }
    if call!(jni, PUSH_LOCAL_FRAME, (env => Env, 4 => i32) -> i32) == 0 {
        let (class, mut loader): (Handle, Handle) = (class(), null_mut());
        call!(*jvmti, GET_CLASS_LOADER, (jvmti => Env, class => Handle, &mut loader => *mut Handle) -> i32);
        if !loader.is_null() {
            let string = |text: Text| match text.is_null() || has_thrown() {
                true => null_mut(),
                false => call!(jni, NEW_STRING_UTF, (env => Env, text => Text) -> Handle),
            };
            let arguments = [class, string(name), string(descriptor)].map(|object| Argument { object });
            if !has_thrown() {
                let arguments = arguments.as_ptr();
                call!(jni, CALL_STATIC_VOID_METHOD_A, (env => Env, listener => Handle, found => Handle, arguments => *const Argument));
            }
        }
        call!(jni, POP_LOCAL_FRAME, (env => Env, null_mut() => Handle) -> Handle);
    }
    call!(jni, EXCEPTION_CLEAR, (env => Env));
}
