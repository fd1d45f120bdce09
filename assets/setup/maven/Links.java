package lockstep;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.*;
import java.util.*;
import org.eclipse.aether.*;
import org.eclipse.aether.artifact.Artifact;
import org.eclipse.aether.repository.*;
import org.eclipse.aether.resolution.*;
import org.eclipse.aether.util.version.GenericVersionScheme;
import org.eclipse.aether.version.*;

/** Answers for a sibling with its checkout, at any version, and for someone else's snapshot with a release. */
final class Links implements WorkspaceReader {
  private final Path tools = Paths.get(System.getProperty("lockstep.tools"));
  /** By group:artifact: its version before the change, and its folder. */
  private final Map<String, String[]> modules = new HashMap<>();
  private final WorkspaceRepository repository = new WorkspaceRepository("lockstep");
  private final RepositorySystem system;
  private final RepositorySystemSession unlinked;
  private final List<RemoteRepository> remotes;

  Links(RepositorySystem system, RepositorySystemSession session, List<RemoteRepository> remotes) throws IOException {
    this.system = system;
    // It is used inside another resolution, whose locks it would wait for.
    this.unlinked = new DefaultRepositorySystemSession(session).setConfigProperty("aether.syncContext.named.factory", "noop");
    this.remotes = remotes;
    for (String line : Files.readAllLines(tools.resolve("modules"))) {
      String[] words = line.split(" ", 3);
      modules.put(words[0], new String[] {words[1], words[2]});
    }
  }

  @Override
  public WorkspaceRepository getRepository() {
    return repository;
  }

  @Override
  public List<String> findVersions(Artifact artifact) {
    String[] module = modules.get(nameOf(artifact));
    if (artifact.getVersion().matches("[\\[(].*")) return module == null ? Collections.emptyList() : Arrays.asList(module[0]);
    return findArtifact(artifact) == null ? Collections.emptyList() : Arrays.asList(artifact.getVersion());
  }

  @Override
  public File findArtifact(Artifact artifact) {
    String[] module = modules.get(nameOf(artifact));
    String number = artifact.getBaseVersion().replace("-SNAPSHOT", "");
    if (module == null) {
      return artifact.isSnapshot() ? standIn(artifact, "[" + number + ",)", "(," + number + ")") : null;
    }
    if (!artifact.isSnapshot() && isForPlugin()) {
      // The checkout may be what this plugin is about to build. A release candidate could hold the change.
      String older = "(," + (module[0].endsWith("-SNAPSHOT") ? module[0].replace("SNAPSHOT", "alpha)") : module[0] + "]");
      return isWithin(older, artifact.getVersion()) ? null : standIn(artifact, null, older);
    }
    Path folder = tools.getParent().getParent().resolve(module[1]);
    if (artifact.getExtension().equals("pom")) return folder.resolve("pom.xml").toFile();
    return folder.resolve(artifact.getClassifier().equals("tests") ? "target/test-classes" : "target/classes").toFile();
  }

  private static String nameOf(Artifact artifact) {
    return artifact.getGroupId() + ":" + artifact.getArtifactId();
  }

  private static boolean isWithin(String range, String version) {
    try {
      VersionScheme scheme = new GenericVersionScheme();
      return scheme.parseVersionRange(range).containsVersion(scheme.parseVersion(version));
    } catch (InvalidVersionSpecificationException error) {
      return false;
    }
  }

  private static boolean isForPlugin() {
    return Arrays.stream(new Throwable().getStackTrace()).anyMatch(frame -> frame.getClassName().contains("PluginDependenciesResolver"));
  }

  /** The first release in the range `from`, if any, or else the last in `below`. Kept for offline runs. */
  private synchronized File standIn(Artifact artifact, String from, String below) {
    Path kept = tools.resolve("stand-ins").resolve(artifact.setVersion(artifact.getBaseVersion()).toString().replace(':', '_') + "." + artifact.getExtension());
    try {
      if (Files.exists(kept)) return kept.toFile();
      if (unlinked.isOffline()) return null;
      List<String> later = from == null ? Collections.emptyList() : releases(artifact, from);
      List<String> candidates = later.isEmpty() ? releases(artifact, below) : later.subList(0, 1);
      if (candidates.isEmpty()) return null;
      String release = candidates.get(candidates.size() - 1);
      ArtifactRequest request = new ArtifactRequest(artifact.setVersion(release), remotes, null);
      Files.createDirectories(kept.getParent());
      Files.copy(system.resolveArtifact(unlinked, request).getArtifact().getFile().toPath(), kept);
      if (artifact.isSnapshot() && artifact.getExtension().equals("pom")) {
        System.err.println("lockstep: warning: the release " + release + " stands in for " + nameOf(artifact) + ":" + artifact.getBaseVersion());
      }
      return kept.toFile();
    } catch (RepositoryException error) {
      System.err.println("no release stands in for " + artifact + ": " + error.getMessage());
      return null;
    } catch (IOException error) {
      throw new UncheckedIOException(error);
    }
  }

  private List<String> releases(Artifact artifact, String range) throws RepositoryException {
    List<String> releases = new ArrayList<>();
    for (Version version : system.resolveVersionRange(unlinked, new VersionRangeRequest(artifact.setVersion(range), remotes, null)).getVersions()) {
      if (!version.toString().endsWith("SNAPSHOT")) releases.add(version.toString());
    }
    return releases;
  }
}
