package demo;

import java.lang.annotation.*;
import java.lang.reflect.*;
import java.util.*;
import java.util.function.*;

/** Uses every kind of instruction, constant and attribute that javac writes, and prints what reflection sees. */
public class Features<T extends Comparable<T>> {
    @Retention(RetentionPolicy.RUNTIME)
    @interface Note {
        byte b() default 1;
        char c() default 'x';
        boolean z() default true;
        long j() default 1L << 40;
        double d() default -0.0;
        String s() default "nul\0 and a lone \ud800";
        Class<?>[] types() default {void.class, int[][].class};
        ElementType where() default ElementType.FIELD;
        Retention nested() default @Retention(RetentionPolicy.CLASS);
    }

    @Retention(RetentionPolicy.RUNTIME)
    @Target(ElementType.TYPE_USE)
    @interface Seen {}

    @Target({ElementType.TYPE_USE, ElementType.PARAMETER, ElementType.METHOD})
    @interface Unseen {}

    sealed interface Shape permits Circle, Square {
        default String label() { return "shape"; }
        static Shape unit() { return new Square(); }
    }

    record Circle(@Note(b = 2) double radius, List<@Seen String> tags) implements Shape {
        public String label() { return "round " + Shape.super.label(); }
    }

    record Square() implements Shape {}

    enum Colour { RED, GREEN }

    static final long BIG = Long.MIN_VALUE;
    @Deprecated Map<@Seen String, Features<T>.Inner<T[]>> field;

    class Inner<U> {}

    @Unseen
    static <U> int annotated(@Note(s = "p") int a, @Unseen final Object b) throws IllegalStateException {
        @Seen List<@Unseen String> local = new @Seen ArrayList<>();
        try {
            local.add((@Seen String) b);
        } catch (@Seen ClassCastException e) {
            return e.getStackTrace()[0].getLineNumber();
        } finally {
            a += 1000;
        }
        return a;
    }

    static String arithmetic(int i, long j, float f, double d) {
        i = (i + 100 - 1000) * 100000 / -1 % 77 << 2 >> 1 >>> 1 & 255 | 4 ^ -i;
        j = (j + 1 - 0) * 100000L / 3 % 77 << 2 >> 1 >>> 1 & 255 | 4 ^ -j;
        f = (f + 2f - 1f) * -0f / 3 % 7 + -f;
        d = (d + 1d - 0d) * -0d / 3 % 7 + -d;
        return Arrays.asList((long) i, (float) i, (double) i, (int) j, (float) j, (double) j, (int) f, (long) f,
                (double) f, (int) d, (long) d, (float) d, (byte) i, (int) (char) i, (short) i, j < 0, f < 0, f > 0,
                d < 0, d > 0, i == 0, i != 0, i < 0, i >= 0, i > 0, i <= 0, i == 9, i != 9, i < 9, i >= 9, i > 9,
                i <= 9).toString();
    }

    static String arrays() {
        Object[] all = {new boolean[] {true}, new byte[] {1}, new char[] {'c'}, new short[] {2}, new int[] {3},
            new long[] {4}, new float[] {5}, new double[] {6}, new String[1][2][]};
        long sum = ((long[]) all[5])[0]++ + ((int[]) all[4])[0]++ + ((byte[]) all[1])[0] + ((char[]) all[2])[0];
        synchronized (all) {
            sum += ((short[]) all[3])[0] + (long) ((float[]) all[6])[0] + (long) ((double[]) all[7])[0];
        }
        return Arrays.deepToString(all) + sum + (all[0] == all[1]) + (all[0] != null) + (all[8] instanceof Object[]);
    }

    static int switches(int key) {
        switch (key) {
            case -1: case 0: case 2: key++; break;
            case 3: return 30;
        }
        switch (key) {
            case Integer.MIN_VALUE: return 1;
            case Integer.MAX_VALUE: return 2;
            default: return key;
        }
    }

    public static void main(String[] args) throws Exception {
        System.out.println(arithmetic(7, 8, 9, 10) + arrays() + annotated(1, "s") + annotated(1, 2));
        for (int key : new int[] {Integer.MIN_VALUE, -1, 1, 2, 3, Integer.MAX_VALUE}) {
            System.out.println(switches(key));
        }
        Supplier<Shape> unit = Shape::unit;
        Function<Shape, String> label = Shape::label;
        Supplier<List<String>> list = ArrayList::new;
        Shape circle = new Circle(args.length == 0 ? 1 : 2, list.get());
        System.out.println(label.apply(unit.get()) + label.apply(circle) + circle + Colour.valueOf("RED"));

        Method method = Features.class.getDeclaredMethod("annotated", int.class, Object.class);
        Note note = (Note) method.getParameterAnnotations()[0][0];
        System.out.println(Arrays.<Object>asList(method.toGenericString(), Arrays.toString(method.getParameters()), note.b(),
                note.c(), note.z(), note.j(), note.d(), note.s(), Arrays.toString(note.types()), note.where(),
                note.nested(), Note.class.getMethod("s").getDefaultValue().hashCode(),
                Features.class.getDeclaredField("field").getAnnotatedType(),
                Features.class.getDeclaredField("BIG").get(null), new Object() {}.getClass().getEnclosingMethod(),
                Arrays.toString(Shape.class.getPermittedSubclasses()), Circle.class.getNestHost(),
                Circle.class.getRecordComponents()[0].getAnnotation(Note.class).b(),
                Circle.class.getRecordComponents()[1].getAnnotatedType(), Features.Inner.class.getSimpleName()));
    }
}
