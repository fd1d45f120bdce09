/**
 * An agent for the JVM of the tests. That tells Gradle of them from another thread, which System.exit would cut short:
 * the last that Gradle had heard of would be taken for the one that ended it.
 */
public class Lingering extends Thread {
  private static final int MILLISECONDS = 2000;
  private static final int STATUS = 70;

  public static void premain(String arguments) {
    Runtime.getRuntime().addShutdownHook(new Lingering());
  }

  @Override
  public void run() {
    if (!isEndedByTest()) return;
    try {
      Thread.sleep(MILLISECONDS);
    } catch (InterruptedException interrupted) {
      // It ends all the same.
    }
    // After a status of 0, Gradle would take the tests that are left for done.
    Runtime.getRuntime().halt(STATUS);
  }

  private static boolean isEndedByTest() {
    for (StackTraceElement[] stack : Thread.getAllStackTraces().values()) {
      for (int depth = 0; depth + 1 < stack.length; depth++) {
        boolean exits = stack[depth].getClassName().equals("java.lang.Runtime") && stack[depth].getMethodName().equals("exit");
        String caller = stack[Math.min(depth + 2, stack.length - 1)].getClassName();
        if (exits && !caller.endsWith(".GradleWorkerMain")) return true;
      }
    }
    return false;
  }
}
