package app;

import java.io.Serializable;
import java.util.function.IntSupplier;
import lib.Base;

/** Short methods that between them meet every rule of the verifier, so that a small change can break each. */
public class Sample extends Base implements Near {
    long wide;

    Sample() { this(new Base(1).open > 0 ? 1 : 2); }

    Sample(int open) {
        super(open > 0 ? open : -open);
        try {
            wide = known();
        } catch (RuntimeException e) {
            wide = 0;
        }
    }

    class Inner extends Base {
        Inner(boolean flag) { super(flag ? (int) wide : 0); }
    }

    static class Sub extends Sample {
        int up(Sample sample, Base base, Sub sub) { return super.known() + sub.secret() + base.known() + sample.open; }
    }

    int members(Base base, Sample sample, Sub sub) {
        sample.guarded = base.open + guarded;
        base.open = sub.guarded;
        return sample.secret() + base.known() + super.secret() + Near.super.near();
    }

    Object copies(int[] numbers, Object any) throws Exception {
        return any.hashCode() > 0 ? numbers.clone() : super.clone();
    }

    long shuffles(long[] longs, int[] ints, int i) {
        Math.abs(wide++);
        open = ints[i] = open++;
        return longs[i]++ + (ints[i] += 2) << i;
    }

    static double numbers(int i, long j, float f, double d) {
        for (long k = j; k < d; k++) {
            f = -f * i++;
        }
        return f > 0 ? (byte) i : d % j;
    }

    static Serializable arrays(boolean[] flags, byte[] bytes, char[] chars, String[][] names, Near[] near) {
        flags[bytes[0]] = chars[names.length] > 0;
        Object[] objects = flags[0] ? names[0] : near;
        objects[0] = new short[1][2];
        return objects instanceof Far[] ? (Far[]) objects : bytes;
    }

    static Object allocates(int key) {
        return new Base(switch (key) {
            case 1 -> 10;
            case 200 -> new Sample().open;
            default -> { while (key > 0) key--; yield key; }
        });
    }

    static Object spills(String text) {
        return new Base(switch (0) {
            default -> {
                try {
                    yield text.length();
                } catch (NullPointerException e) {
                    yield 0;
                }
            }
        });
    }

    int guards(Object lock, IntSupplier supplier) {
        synchronized (lock) {
            try {
                long first = supplier.getAsInt();
                return lock == null || lock == this ? (int) first : 0;
            } catch (IllegalStateException | ClassCastException e) {
                throw new Error(e);
            } finally {
                supplier = () -> (Sample.class + "!").length();
            }
        }
    }
}

interface Far {
    default int far(Object any, Base base) { return any.hashCode() + base.hashCode() + hashCode(); }
}

interface Near extends Far {
    default int near() { return Far.super.far(this, null); }
}
