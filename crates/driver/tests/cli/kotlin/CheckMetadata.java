import java.lang.reflect.*;
import java.util.*;
import java.util.jar.*;
import kotlin.metadata.*;
import kotlin.metadata.jvm.*;

/**
 * Reads all Kotlin metadata of a jar strictly, checks that what it names is there, and lists the declarations. The first
 * argument is the jar. Any others are the folders of optional dependencies; a class that needs one of those is passed over.
 */
public class CheckMetadata {
    public static void main(String[] args) throws Throwable {
        try (JarFile jar = new JarFile(args[0])) {
            for (JarEntry entry : Collections.list(jar.entries())) {
                String name = entry.getName();
                if (name.endsWith(".kotlin_module")) {
                    checkModule(jar.getInputStream(entry).readAllBytes());
                } else if (name.endsWith(".class") && !name.startsWith("META-INF/")) {
                    try {
                        checkClass(load(name.substring(0, name.length() - ".class".length())));
                    } catch (NoClassDefFoundError missing) {
                        if (Arrays.stream(args).skip(1).noneMatch(missing.getMessage()::startsWith)) throw missing;
                    }
                }
            }
        }
    }

    static Class<?> load(String name) throws Exception {
        return Class.forName(name.replace('.', '$').replace('/', '.'), false, CheckMetadata.class.getClassLoader());
    }

    static void described(String name) throws Exception {
        Objects.requireNonNull(load(name).getAnnotation(kotlin.Metadata.class), name + " has no metadata");
    }

    static void checkModule(byte[] bytes) throws Exception {
        for (var parts : KotlinModuleMetadata.read(bytes).getKmModule().getPackageParts().entrySet()) {
            List<String> files = new ArrayList<>(parts.getValue().getFileFacades());
            files.addAll(parts.getValue().getMultiFileClassParts().keySet());
            for (String file : files) {
                described(file);
                System.out.println("package " + parts.getKey() + " has " + file);
            }
        }
    }

    static void checkClass(Class<?> type) throws Exception {
        kotlin.Metadata annotation = type.getAnnotation(kotlin.Metadata.class);
        KotlinClassMetadata metadata = annotation == null ? null : KotlinClassMetadata.readStrict(annotation);
        if (metadata instanceof KotlinClassMetadata.Class it) {
            KmClass kotlin = it.getKmClass();
            String name = kotlin.getName();
            // A copy of an anonymous object that the compiler has inlined goes by the name of the original.
            if (!type.isAnonymousClass() && !name.startsWith(".") && load(name) != type) throw new AssertionError(type + " is called " + name);
            for (String nested : kotlin.getNestedClasses()) described(name + "." + nested);
            for (String subclass : kotlin.getSealedSubclasses()) described(subclass);
            if (kotlin.getCompanionObject() != null) type.getDeclaredField(kotlin.getCompanionObject());
            for (KmType supertype : kotlin.getSupertypes()) {
                String parent = ((KmClassifier.Class) supertype.getClassifier()).getName();
                if (!parent.startsWith("kotlin/") && !load(parent).isAssignableFrom(type)) throw new AssertionError(name + " : " + parent);
            }
            if (!type.isAnnotation()) {
                for (KmConstructor constructor : kotlin.getConstructors()) check(type, JvmExtensionsKt.getSignature(constructor));
            }
            checkMembers(type, kotlin);
        } else if (metadata instanceof KotlinClassMetadata.FileFacade it) {
            checkMembers(type, it.getKmPackage());
        } else if (metadata instanceof KotlinClassMetadata.MultiFileClassPart it) {
            described(it.getFacadeClassName());
            checkMembers(type, it.getKmPackage());
        } else if (metadata instanceof KotlinClassMetadata.MultiFileClassFacade it) {
            for (String part : it.getPartClassNames()) described(part);
        }
    }

    static void checkMembers(Class<?> type, KmDeclarationContainer container) throws Exception {
        for (KmFunction function : container.getFunctions()) {
            check(type, JvmExtensionsKt.getSignature(function));
            System.out.println(type.getName() + " fun " + function.getName());
        }
        for (KmProperty property : container.getProperties()) {
            check(type, JvmExtensionsKt.getGetterSignature(property));
            check(type, JvmExtensionsKt.getSetterSignature(property));
            check(type, JvmExtensionsKt.getFieldSignature(property));
            System.out.println(type.getName() + " val " + property.getName());
        }
        container.getTypeAliases().forEach(alias -> System.out.println(type.getName() + " typealias " + alias.getName()));
    }

    static void check(Class<?> type, JvmMemberSignature signature) throws Exception {
        Set<String> members = new HashSet<>();
        for (Method it : type.getDeclaredMethods()) members.add(it.getName() + descriptor(it, it.getReturnType()));
        for (Constructor<?> it : type.getDeclaredConstructors()) members.add("<init>" + descriptor(it, void.class));
        // The fields of a companion object are in the class around it, and those of a part are in its facade.
        String outer = type.getName().replace('.', '/').replaceFirst("\\$[^$]*$|__.*", "");
        boolean isThere = ClassLoader.getSystemResource(outer + ".class") != null;
        for (Class<?> holder : List.of(type, isThere ? load(outer) : type)) {
            for (Field it : holder.getDeclaredFields()) members.add(it.getName() + it.getType().descriptorString());
        }
        if (signature != null && !members.contains(signature.getName() + signature.getDescriptor())) {
            throw new AssertionError(type + " lacks " + signature);
        }
    }

    static String descriptor(Executable method, Class<?> result) {
        return java.lang.invoke.MethodType.methodType(result, method.getParameterTypes()).toMethodDescriptorString();
    }
}
