//! What is known of the JDK's methods, whose code we do not read.

use std::sync::LazyLock;

use jarpress_classfile::Flags;
use jarpress_names::{MethodRef, Symbol, Type};
use jarpress_program::{ClassId, MethodId, Program};
use rustc_hash::FxHashSet;

/// Methods that, given no null, return without an effect, and whose outcome depends on no mutable state. Each line has
/// a class under `java/`, and then names with descriptors.
const PURE: &str = "
    lang/Object <init>()V getClass()Ljava/lang/Class;
    lang/Enum <init>(Ljava/lang/String;I)V ordinal()I name()Ljava/lang/String;
    lang/Record <init>()V
    lang/Number <init>()V
    lang/ThreadLocal <init>()V
    lang/Class getName()Ljava/lang/String; isInstance(Ljava/lang/Object;)Z
    lang/String length()I isEmpty()Z hashCode()I equals(Ljava/lang/Object;)Z toCharArray()[C
    lang/String toString()Ljava/lang/String; valueOf(I)Ljava/lang/String;
    lang/StringBuilder <init>()V <init>(Ljava/lang/String;)V
    lang/Boolean valueOf(Z)Ljava/lang/Boolean; booleanValue()Z
    lang/Byte valueOf(B)Ljava/lang/Byte; byteValue()B
    lang/Character valueOf(C)Ljava/lang/Character; charValue()C
    lang/Short valueOf(S)Ljava/lang/Short; shortValue()S
    lang/Integer valueOf(I)Ljava/lang/Integer; intValue()I
    lang/Long valueOf(J)Ljava/lang/Long; longValue()J
    lang/Float valueOf(F)Ljava/lang/Float; floatValue()F floatToIntBits(F)I intBitsToFloat(I)F
    lang/Double valueOf(D)Ljava/lang/Double; doubleValue()D doubleToLongBits(D)J longBitsToDouble(J)D
    lang/Math min(II)I max(II)I abs(I)I min(JJ)J max(JJ)J abs(J)J min(DD)D max(DD)D abs(D)D sqrt(D)D log(D)D pow(DD)D
    math/BigInteger valueOf(J)Ljava/math/BigInteger;
    math/BigDecimal valueOf(J)Ljava/math/BigDecimal;
    util/Objects requireNonNull(Ljava/lang/Object;)Ljava/lang/Object;
    util/Objects requireNonNull(Ljava/lang/Object;Ljava/lang/String;)Ljava/lang/Object;
    util/Optional empty()Ljava/util/Optional;
    util/Arrays asList([Ljava/lang/Object;)Ljava/util/List;
    util/Collections emptyList()Ljava/util/List; emptySet()Ljava/util/Set; emptyMap()Ljava/util/Map;
    util/Collections singleton(Ljava/lang/Object;)Ljava/util/Set; singletonList(Ljava/lang/Object;)Ljava/util/List;
    util/Collections unmodifiableList(Ljava/util/List;)Ljava/util/List; unmodifiableSet(Ljava/util/Set;)Ljava/util/Set;
    util/Collections unmodifiableMap(Ljava/util/Map;)Ljava/util/Map;
    util/AbstractCollection <init>()V
    util/AbstractList <init>()V
    util/AbstractSet <init>()V
    util/AbstractMap <init>()V
    util/ArrayList <init>()V
    util/ArrayDeque <init>()V
    util/LinkedList <init>()V
    util/Vector <init>()V
    util/Stack <init>()V
    util/BitSet <init>()V
    util/HashSet <init>()V
    util/LinkedHashSet <init>()V
    util/TreeSet <init>()V
    util/HashMap <init>()V
    util/LinkedHashMap <init>()V
    util/IdentityHashMap <init>()V
    util/WeakHashMap <init>()V
    util/TreeMap <init>()V
    util/Hashtable <init>()V
    util/concurrent/ConcurrentHashMap <init>()V
    util/concurrent/CopyOnWriteArrayList <init>()V
    util/concurrent/atomic/AtomicBoolean <init>()V <init>(Z)V
    util/concurrent/atomic/AtomicInteger <init>()V <init>(I)V
    util/concurrent/atomic/AtomicLong <init>()V <init>(J)V
    util/concurrent/atomic/AtomicReference <init>()V <init>(Ljava/lang/Object;)V
    util/concurrent/locks/ReentrantLock <init>()V
";

static PURE_METHODS: LazyLock<FxHashSet<MethodRef>> = LazyLock::new(|| {
    let methods_of = |line: &'static str| {
        let mut words = line.split_whitespace();
        let class = format!("java/{}", words.next().unwrap_or_default());
        words.filter_map(move |word| {
            let (name, descriptor) = word.split_at(word.find('(')?);
            Some(MethodRef::known(&class, name, descriptor))
        })
    };
    PURE.lines().flat_map(methods_of).collect()
});

/// Whether a method of the JDK, given no null, returns without an effect and without running code of the program.
pub fn is_pure_library_method(method: MethodRef) -> bool {
    PURE_METHODS.contains(&method)
}

/// Final classes whose objects hold no other object of interest, and run no code of the program.
const VALUES: &str = "
    lang/String lang/StringBuilder lang/StringBuffer lang/Boolean lang/Byte lang/Character lang/Short lang/Integer
    lang/Long lang/Float lang/Double lang/StackTraceElement util/Locale util/UUID util/regex/Pattern
";

/// Further classes, beside those and the collections, that call the program only through the objects that they are
/// given.
const UTILITIES: &str = "
    lang/Object lang/Enum lang/Record lang/Number lang/CharSequence lang/Comparable lang/Iterable lang/Math
    lang/StrictMath math/BigInteger math/BigDecimal util/Arrays util/BitSet util/Collections util/Comparator
    util/Iterator util/ListIterator util/Map$Entry util/Objects util/Optional util/concurrent/TimeUnit
    util/concurrent/atomic/AtomicBoolean util/concurrent/atomic/AtomicInteger util/concurrent/atomic/AtomicLong
    util/concurrent/atomic/AtomicReference
";

fn classes_in(list: &str) -> FxHashSet<Type> {
    list.split_whitespace().map(|name| Type::class(&format!("java/{name}"))).collect()
}

/// Whether a type is a primitive, a string or the like, or an array of those.
pub fn is_plain_value(ty: Type) -> bool {
    static TYPES: LazyLock<FxHashSet<Type>> = LazyLock::new(|| classes_in(VALUES));
    !ty.element().is_reference() || TYPES.contains(&ty.element())
}

/// Whether some JDK returns a string that is not new from a concatenation with this recipe and these operands. It does
/// without operands, and where it leaves all the work to `String.valueOf`, which has literals for `true` and `0.0`.
pub fn may_yield_shared_string(recipe: &[u8], operands: &[Type]) -> bool {
    matches!((recipe, operands), (_, []) | ([_], [Type::BOOLEAN | Type::FLOAT | Type::DOUBLE]))
}

/// Whether a class of the JDK can reach the program's code and objects only through its arguments.
pub(crate) fn keeps_to_its_arguments(program: &Program, class: ClassId) -> bool {
    static TYPES: LazyLock<FxHashSet<Type>> = LazyLock::new(|| classes_in(UTILITIES));
    static COLLECTIONS: LazyLock<FxHashSet<Type>> = LazyLock::new(|| classes_in("util/Collection util/Map"));
    let ty = program[class].ty();
    let is_collection = matches!(ty.package(), b"java/util" | b"java/util/concurrent")
        && program.ancestors(class).any(|it| COLLECTIONS.contains(&program[it].ty()));
    is_plain_value(ty) || TYPES.contains(&ty) || is_collection
}

/// Whether the only code of the program that a library method can run is that of the objects that it is given.
pub(crate) fn calls_only_its_arguments(program: &Program, method: MethodId) -> bool {
    let (class, name) = (program[method].holder(), program[method].name());
    let is_exception =
        || program[class].is_in_jdk() && program.is_subtype(program[class].ty(), Type::THROWABLE) == Some(true);
    match (program[class].ty().internal_name(), name.as_bytes()) {
        (b"java/lang/System", b"arraycopy" | b"nanoTime" | b"currentTimeMillis" | b"identityHashCode") => true,
        (b"java/lang/Class", b"getSimpleName" | b"getComponentType") | (b"java/lang/reflect/Array", b"newInstance") => {
            true
        }
        (b"java/lang/Thread", b"currentThread" | b"getStackTrace") => true,
        (_, b"<init>" | b"getMessage" | b"initCause" | b"getStackTrace" | b"setStackTrace") if is_exception() => true,
        _ => keeps_to_its_arguments(program, class),
    }
}

/// Whether the launcher, serialization or a service loader looks for members of this name. No other member may be
/// changed so that it matches.
pub fn is_sought_by_name(name: Symbol) -> bool {
    matches!(
        name.as_bytes(),
        b"main"
            | b"premain"
            | b"agentmain"
            | b"provider"
            | b"readObject"
            | b"readObjectNoData"
            | b"readResolve"
            | b"writeObject"
            | b"writeReplace"
            | b"serialVersionUID"
            | b"serialPersistentFields"
    )
}

/// Whether a library class is the JDK's, whose initialization no program can observe.
pub(crate) fn is_platform(class: Type) -> bool {
    class.internal_name().starts_with(b"java/")
}

/// Whether what a method does depends on the class that calls it, as with `MethodHandles.lookup`.
pub fn is_caller_sensitive(program: &Program, method: MethodId) -> bool {
    static MARKERS: LazyLock<[Type; 2]> =
        LazyLock::new(|| ["jdk/internal/reflect/CallerSensitive", "sun/reflect/CallerSensitive"].map(Type::class));
    static STACK_TRACE: LazyLock<Symbol> = LazyLock::new(|| Symbol::new("getStackTrace"));
    if !program.is_library(method) {
        return program.pins.asks_for_caller(method);
    }
    let method = &program[method];
    method.name() == *STACK_TRACE
        || method.attributes.common.annotations.visible.iter().any(|annotation| MARKERS.contains(&annotation.ty))
}

/// Whether any class can name this one: it is public, in one of the common packages of `java.base`, which all modules read.
pub fn is_named_anywhere(program: &Program, class: ClassId) -> bool {
    const PACKAGES: &str = "io lang lang/ref lang/reflect math net nio nio/charset text time util util/concurrent \
                            util/concurrent/atomic util/concurrent/locks util/regex";
    let package = program[class].ty().package().strip_prefix(b"java/");
    program[class].flags.contains(Flags::PUBLIC)
        && package.is_some_and(|package| PACKAGES.split(' ').any(|it| it.as_bytes() == package))
}

#[cfg(test)]
mod tests {
    use jarpress_archive::{ClassPath, find_jdk};

    use super::*;

    #[test]
    fn the_tables_agree_with_the_jdk() {
        let program = Program::new(Vec::new(), ClassPath::open(&[find_jdk().unwrap()]).unwrap()).unwrap();
        let declared =
            |method| program.resolve_method(method).ok().filter(|&found| program[found].reference() == method);
        assert_eq!(PURE_METHODS.iter().find(|&&method| declared(method).is_none()), None);
        let mut listed = classes_in(VALUES).into_iter().chain(classes_in(UTILITIES));
        assert_eq!(listed.find(|&ty| program.class(ty).is_none()), None);

        let lookup =
            MethodRef::known("java/lang/invoke/MethodHandles", "lookup", "()Ljava/lang/invoke/MethodHandles$Lookup;");
        assert!(is_caller_sensitive(&program, declared(lookup).unwrap()));
        assert!(!is_caller_sensitive(
            &program,
            declared(MethodRef::known("java/lang/String", "length", "()I")).unwrap()
        ));
    }
}
