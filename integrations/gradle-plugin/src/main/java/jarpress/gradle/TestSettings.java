package jarpress.gradle;

import org.gradle.api.tasks.testing.Test;
import org.gradle.api.tasks.testing.junit.JUnitOptions;
import org.gradle.api.tasks.testing.junitplatform.JUnitPlatformOptions;
import org.gradle.api.tasks.testing.testng.TestNGOptions;

/** Makes a test task run the same tests in the same way as another. */
final class TestSettings {
    private TestSettings() {}

    /** Copies all but the class path. */
    static void copy(Test from, Test to) {
        if (from.getOptions() instanceof JUnitPlatformOptions options) to.useJUnitPlatform(it -> it.copyFrom(options));
        else if (from.getOptions() instanceof TestNGOptions options) to.useTestNG(it -> it.copyFrom(options));
        else if (from.getOptions() instanceof JUnitOptions options) to.useJUnit(it -> it.copyFrom(options));

        to.setTestClassesDirs(from.getTestClassesDirs());
        to.setIncludes(from.getIncludes());
        to.setExcludes(from.getExcludes());
        from.getFilter().getIncludePatterns().forEach(to.getFilter()::includeTestsMatching);
        from.getFilter().getExcludePatterns().forEach(to.getFilter()::excludeTestsMatching);
        to.setForkEvery(from.getForkEvery());
        to.setMaxParallelForks(from.getMaxParallelForks());

        to.getJavaLauncher().convention(from.getJavaLauncher());
        to.setWorkingDir(from.getWorkingDir());
        to.setEnvironment(from.getEnvironment());
        to.setSystemProperties(from.getSystemProperties());
        to.setJvmArgs(from.getJvmArgs());
        to.setMinHeapSize(from.getMinHeapSize());
        to.setMaxHeapSize(from.getMaxHeapSize());
        to.setEnableAssertions(from.getEnableAssertions());
        // A plugin such as JaCoCo gives each test task an agent of its own, and a JVM cannot load two of them.
        from.getJvmArgumentProviders().stream()
                .filter(provider -> to.getJvmArgumentProviders().stream().noneMatch(it -> it.getClass() == provider.getClass()))
                .toList()
                .forEach(to.getJvmArgumentProviders()::add);
    }
}
