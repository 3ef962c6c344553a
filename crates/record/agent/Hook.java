package jarpress.agent;

import java.util.List;

/**
 * The JDK's entry points to reflection, and to the files that may hold a class. The JDK goes through them too when it
 * reflects on a program's behalf.
 */
enum Hook {
    FOR_NAME("java/lang/Class", "forName"),
    LOAD_CLASS("java/lang/ClassLoader", "loadClass"),
    FIELD("java/lang/Class", "getField"),
    DECLARED_FIELD("java/lang/Class", "getDeclaredField"),
    METHOD("java/lang/Class", "getMethod"),
    DECLARED_METHOD("java/lang/Class", "getDeclaredMethod"),
    CONSTRUCTOR("java/lang/Class", "getConstructor", "getDeclaredConstructor", "newInstance"),
    FIELDS("java/lang/Class", "getFields"),
    DECLARED_FIELDS("java/lang/Class", "getDeclaredFields", "getRecordComponents"),
    METHODS("java/lang/Class", "getMethods"),
    DECLARED_METHODS("java/lang/Class", "getDeclaredMethods"),
    CONSTRUCTORS("java/lang/Class", "getConstructors"),
    DECLARED_CONSTRUCTORS("java/lang/Class", "getDeclaredConstructors"),
    CLASSES("java/lang/Class", "getDeclaredClasses"),
    NAME("java/lang/Class", "getName", "getTypeName", "getPackage", "getPackageName"),
    NESTED_NAME("java/lang/Class", "getSimpleName", "getCanonicalName"),
    NESTING("java/lang/Class", "getDeclaringClass", "getEnclosingClass", "getEnclosingMethod", "getEnclosingConstructor",
            "isAnonymousClass", "isLocalClass", "isMemberClass"),
    INTERFACES("java/lang/Class", "getInterfaces"),
    PARAMETERS("java/lang/reflect/Executable", "getParameters"),
    RESOURCE("java/lang/Class", "getResource", "getResourceAsStream"),
    CLASS_ANNOTATIONS("java/lang/Class", "annotationData"),
    ANNOTATION_TYPE("sun/reflect/annotation/AnnotationType", "getInstance"),
    CLASS_SIGNATURE("java/lang/Class", "getGenericSuperclass", "getGenericInterfaces", "getTypeParameters"),
    FIELD_SIGNATURE("java/lang/reflect/Field", "getGenericInfo"),
    METHOD_SIGNATURE("java/lang/reflect/Method", "getGenericInfo"),
    CONSTRUCTOR_SIGNATURE("java/lang/reflect/Constructor", "getGenericInfo"),
    METHOD_HANDLE("java/lang/invoke/MethodHandles$Lookup", "findVirtual", "findStatic", "findSpecial"),
    BOUND_HANDLE("java/lang/invoke/MethodHandles$Lookup", "bind"),
    CONSTRUCTOR_HANDLE("java/lang/invoke/MethodHandles$Lookup", "findConstructor"),
    FIELD_HANDLE("java/lang/invoke/MethodHandles$Lookup", "findGetter", "findSetter", "findStaticGetter",
            "findStaticSetter", "findVarHandle", "findStaticVarHandle"),
    HIDDEN_CLASS("java/lang/invoke/MethodHandles$Lookup", "defineHiddenClass", "defineHiddenClassWithClassData"),
    LAMBDA("java/lang/invoke/LambdaMetafactory", "metafactory", "altMetafactory"),
    HANDLE_PROXY("java/lang/invoke/MethodHandleProxies", "asInterfaceInstance"),
    ALLOCATION("sun/misc/Unsafe", "allocateInstance"),
    BARE_CONSTRUCTOR("sun/reflect/ReflectionFactory", "newConstructorForSerialization"),
    SERIALIZATION("java/io/ObjectStreamClass", "lookup"),
    OPEN_RESOURCE("java/lang/ClassLoader", "getResource", "getResources"),
    OPEN_URL("java/net/URL", "openConnection"),
    OPEN_ENTRY("java/util/zip/ZipFile", "getInputStream"),
    OPEN_NEXT_ENTRY("java/util/zip/ZipInputStream", "createZipEntry"),
    OPEN_FILE("java/io/FileInputStream", "open"),
    OPEN_PATH("java/nio/file/Files", "newInputStream", "newByteChannel"),
    OPEN_CHANNEL("java/nio/channels/FileChannel", "open"),
    /** No method of the JDK has this hook: {@link Jni} calls it. */
    JNI("");

    static final Hook[] ALL = values();

    private final String holder;
    private final List<String> methods;

    Hook(String holder, String... methods) {
        this.holder = holder;
        this.methods = List.of(methods);
    }

    static boolean isIn(String holder) {
        for (Hook hook : ALL) {
            if (hook.holder.equals(holder)) return true;
        }
        return false;
    }

    /** The hook for all overloads of a method, or null. */
    static Hook of(String holder, String method) {
        for (Hook hook : ALL) {
            if (hook.holder.equals(holder) && hook.methods.contains(method)) return hook;
        }
        return null;
    }
}
