package lockstep;

import java.io.IOException;
import java.nio.file.*;
import java.util.*;

/**
 * Ends a test that has run for too long, under any version of JUnit or TestNG. Where its thread cannot be stopped, the
 * JVM is, and the file `hung` tells steps.sh which test to leave out of the next run.
 */
public final class Watchdog extends Thread {
  private static final String FRAMEWORK = "(org\\.junit|junit|org\\.testng|org\\.spockframework)\\..*";
  private static final String REFLECTION = "(java\\.lang\\.(reflect|invoke)|sun\\.reflect|jdk\\.internal\\.reflect)\\..*";
  private static final long GRACE_MILLIS = 3000;

  private final Path run;
  private final long limitMillis;

  private Watchdog(Path run) {
    super("lockstep-watchdog");
    this.run = run;
    String seconds = System.getenv("LOCKSTEP_TEST_SECONDS");
    limitMillis = (long) (1000 * Double.parseDouble(seconds == null ? "90" : seconds));
    setDaemon(true);
  }

  public static void premain(String run) {
    new Watchdog(Paths.get(run)).start();
  }

  /** The outermost method that a test framework has called by reflection, as "CLASS METHOD". */
  private static String testIn(StackTraceElement[] stack) {
    boolean calling = false;
    for (int index = stack.length - 2; index >= 0; index--) {
      String name = stack[index].getClassName();
      if (name.matches(REFLECTION)) calling |= stack[index + 1].getClassName().matches(FRAMEWORK);
      else if (calling && !name.matches(FRAMEWORK)) return name + " " + stack[index].getMethodName();
      else calling = false;
    }
    return null;
  }

  @Override
  public void run() {
    Map<String, Long> since = new HashMap<>();
    Set<String> stopped = new HashSet<>();
    while (true) {
      Map<String, Long> running = new HashMap<>();
      long now = System.nanoTime() / 1000000;
      for (Map.Entry<Thread, StackTraceElement[]> each : getAllStackTraces().entrySet()) {
        String test = testIn(each.getValue());
        if (test == null) continue;
        String key = System.identityHashCode(each.getKey()) + " " + test;
        running.put(key, since.getOrDefault(key, now));
        long late = now - running.get(key) - limitMillis;
        if (late > 0 && stopped.add(key) ? !stop(each.getKey()) : late > GRACE_MILLIS) halt(test);
      }
      since = running;
      stopped.retainAll(running.keySet());
      try {
        sleep(500);
      } catch (InterruptedException ignored) {
        // A test that interrupts every thread does not mean this one.
      }
    }
  }

  /** By reflection, since Java 20 refuses it and later ones lack it. */
  private static boolean stop(Thread thread) {
    try {
      Thread.class.getMethod("stop").invoke(thread);
      return true;
    } catch (ReflectiveOperationException refused) {
      return false;
    }
  }

  private void halt(String test) {
    try {
      Files.write(run.resolve("hung"), Collections.singletonList(test));
    } catch (IOException error) {
      error.printStackTrace();
    }
    Runtime.getRuntime().halt(1);
  }
}
