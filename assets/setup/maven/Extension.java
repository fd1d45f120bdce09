package lockstep;

import java.io.*;
import java.nio.file.*;
import java.security.KeyStore;
import java.security.cert.*;
import java.util.*;
import org.apache.maven.*;
import org.apache.maven.execution.MavenSession;
import org.apache.maven.model.*;
import org.apache.maven.project.MavenProject;
import org.codehaus.plexus.util.xml.Xpp3Dom;
import org.eclipse.aether.*;

/** Links siblings, and adjusts each project in memory, since a POM's own settings outrank the command line. */
public final class Extension extends AbstractMavenLifecycleParticipant {
  /** These judge or publish the code, and would stop a build that has tests to run. */
  private static final String CHECKS = ".*(enforcer|checkstyle|spotless|spotbugs|findbugs|pmd|jacoco|cobertura|animal-sniffer|japicmp"
      + "|revapi|clirr|apache-rat|license|formatter|fmt-|javaformat|impsort|sortpom|forbiddenapis|modernizer|javadoc|gpg|nexus-staging|central-publishing).*";
  /** A folder with the lists `tests` and `uncompiled`, when a suite or setup's probe is being run. */
  private static final String RUN = System.getenv("LOCKSTEP_MAVEN_RUN");

  @Override
  public void afterSessionStart(MavenSession session) throws MavenExecutionException {
    try {
      DefaultRepositorySystemSession resolver = (DefaultRepositorySystemSession) session.getRepositorySession();
      // For a project that runs its tests in Maven's own JVM.
      if (RUN != null) Watchdog.premain(RUN);
      if (!session.isOffline()) trustHostCertificates();
      RepositorySystem system = session.getContainer().lookup(RepositorySystem.class);
      resolver.setWorkspaceReader(new Links(system, resolver, RepositoryUtils.toRepos(session.getRequest().getRemoteRepositories())));
    } catch (Exception error) {
      throw new MavenExecutionException("could not link the workspace", error);
    }
  }

  /** Java reads no PEM file by itself. */
  private static void trustHostCertificates() throws Exception {
    String bundle = System.getenv("SSL_CERT_FILE");
    if (bundle == null) return;
    KeyStore store = KeyStore.getInstance("JKS");
    store.load(null, null);
    File file = File.createTempFile("trust", ".jks");
    file.deleteOnExit();
    try (InputStream in = new FileInputStream(bundle); OutputStream out = new FileOutputStream(file)) {
      for (Certificate each : CertificateFactory.getInstance("X.509").generateCertificates(in)) store.setCertificateEntry("ca" + store.size(), each);
      store.store(out, "public".toCharArray());
    }
    System.setProperty("javax.net.ssl.trustStore", file.getPath());
    System.setProperty("javax.net.ssl.trustStorePassword", "public");
  }

  @Override
  public void afterProjectsRead(MavenSession session) {
    for (MavenProject project : session.getProjects()) {
      Build build = project.getBuild();
      build.getPlugins().removeIf(plugin -> plugin.getArtifactId().matches(CHECKS));
      build.flushPluginMap();
      if (project.getProperties().getProperty("argLine") == null) project.getProperties().setProperty("argLine", "");
      for (Plugin plugin : build.getPlugins()) {
        if (plugin.getArtifactId().equals("maven-compiler-plugin")) adjustCompiler(project, plugin);
        if (plugin.getArtifactId().equals("maven-surefire-plugin") && RUN != null) adjustSurefire(plugin);
      }
      if (RUN != null) prepareForTests(project);
    }
  }

  @Override
  public void afterSessionEnd(MavenSession session) throws MavenExecutionException {
    if (!isProbe() || session.getResult().hasExceptions()) return;
    try {
      Path target = Files.createDirectories(session.getTopLevelProject().getBasedir().toPath().resolve("target"));
      Files.write(target.resolve("lockstep-class-path"), session.getTopLevelProject().getTestClasspathElements());
    } catch (Exception error) {
      throw new MavenExecutionException("could not record the class path", error);
    }
  }

  private static boolean isProbe() {
    return RUN != null && Files.exists(Paths.get(RUN, "probe"));
  }

  private static List<String> listed(String name) {
    try {
      return Files.readAllLines(Paths.get(RUN, name));
    } catch (IOException error) {
      throw new UncheckedIOException(error);
    }
  }

  private static List<Xpp3Dom> configurationsOf(Plugin plugin) {
    List<ConfigurationContainer> holders = new ArrayList<>(plugin.getExecutions());
    holders.add(plugin);
    List<Xpp3Dom> configurations = new ArrayList<>();
    for (ConfigurationContainer holder : holders) {
      // A parent's may be shared with other modules.
      Xpp3Dom copy = holder.getConfiguration() == null ? new Xpp3Dom("configuration") : new Xpp3Dom((Xpp3Dom) holder.getConfiguration());
      holder.setConfiguration(copy);
      configurations.add(copy);
    }
    return configurations;
  }

  private static void remove(Xpp3Dom parent, String names) {
    for (int index = parent.getChildCount() - 1; index >= 0; index--) {
      if (parent.getChild(index).getName().matches(names)) parent.removeChild(index);
    }
  }

  private static Xpp3Dom add(Xpp3Dom parent, String name, String value) {
    Xpp3Dom child = new Xpp3Dom(name);
    child.setValue(value);
    parent.addChild(child);
    return child;
  }

  private static void setList(Xpp3Dom parent, String name, List<String> values) {
    if (values.isEmpty()) return;
    Xpp3Dom list = parent.getChild(name) == null ? add(parent, name, null) : parent.getChild(name);
    for (String value : values) add(list, "pattern", value);
  }

  /** A newer compiler refuses the oldest language levels, and has more warnings to fail on. */
  private static void adjustCompiler(MavenProject project, Plugin plugin) {
    String java = System.getProperty("java.specification.version");
    int major = java.startsWith("1.") ? 8 : Integer.parseInt(java);
    String refused = major >= 20 ? "(1\\.)?[1-7]" : major >= 12 ? "(1\\.)?[1-6]" : major >= 9 ? "(1\\.)?[1-5]" : "";
    for (String name : Arrays.asList("source", "target", "release", "testSource", "testTarget", "testRelease")) {
      project.getProperties().computeIfPresent("maven.compiler." + name, (key, level) -> level.toString().matches(refused) ? "8" : level);
    }
    project.getProperties().remove("maven.compiler.failOnWarning");
    for (Xpp3Dom configuration : configurationsOf(plugin)) {
      remove(configuration, "failOnWarning");
      for (Xpp3Dom child : configuration.getChildren()) {
        if (child.getName().matches("(test)?([sS]ource|[tT]arget|[rR]elease)") && String.valueOf(child.getValue()).matches(refused)) child.setValue("8");
        remove(child, "Werror");
        if ("-Werror".equals(child.getValue())) child.setValue("-g");
        for (Xpp3Dom argument : child.getChildren()) if ("-Werror".equals(argument.getValue())) argument.setValue("-g");
      }
      if (RUN != null) setList(configuration, "testExcludes", listed("uncompiled"));
    }
  }

  private static void adjustSurefire(Plugin plugin) {
    // Further executions run the same tests again, in other ways.
    if (plugin.getExecutions().stream().anyMatch(execution -> execution.getId().equals("default-test") && !"none".equals(execution.getPhase()))) {
      plugin.getExecutions().removeIf(execution -> !execution.getId().equals("default-test"));
    }
    for (Xpp3Dom configuration : configurationsOf(plugin)) {
      remove(configuration, "test|reportsDirectory|disableXmlReport|skipAfterFailureCount|rerunFailingTestsCount|failIfNo\\w+");
      List<String> tests = new ArrayList<>(listed("tests"));
      if (Files.exists(Paths.get(RUN, "excluded"))) tests.addAll(listed("excluded"));
      add(configuration, "test", String.join(",", tests));
      Xpp3Dom arguments = configuration.getChild("argLine") == null ? add(configuration, "argLine", "${argLine}") : configuration.getChild("argLine");
      String agent = " \"-javaagent:" + System.getProperty("lockstep.tools") + "/watchdog.jar=" + RUN + "\"";
      arguments.setValue(Objects.toString(arguments.getValue(), "") + agent);
      add(configuration, "reportsDirectory", RUN + "/reports");
      add(configuration, "failIfNoTests", "false");
      add(configuration, "failIfNoSpecifiedTests", "false");
    }
  }

  private static void prepareForTests(MavenProject project) {
    if (isProbe()) project.addTestCompileSourceRoot(RUN + "/probe");
    for (String coordinates : System.getenv().getOrDefault("LOCKSTEP_MAVEN_DEPENDENCIES", "").split("\n")) {
      if (coordinates.isEmpty()) continue;
      String[] parts = coordinates.split(":", 3);
      Dependency dependency = new Dependency();
      dependency.setGroupId(parts[0]);
      dependency.setArtifactId(parts[1]);
      dependency.setScope("test");
      String key = dependency.getManagementKey();
      if (!parts[2].isEmpty()) dependency.setVersion(parts[2]);
      else if (project.getDependencyManagement() != null) {
        for (Dependency managed : project.getDependencyManagement().getDependencies()) {
          if (managed.getManagementKey().equals(key)) dependency.setVersion(managed.getVersion());
        }
      }
      if (dependency.getVersion() == null) continue;
      List<Dependency> dependencies = project.getModel().getDependencies();
      Optional<Dependency> present = dependencies.stream().filter(each -> each.getManagementKey().equals(key)).findFirst();
      if (!present.isPresent()) dependencies.add(dependency);
      else if ("test".equals(present.get().getScope())) present.get().setVersion(dependency.getVersion());
    }
  }
}
