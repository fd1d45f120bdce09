package conformance;

/** Some bytes, and the reply that they must get. */
record Case(String hex, String reply) {
    static Case parse(String line) {
        String[] words = line.strip().split(" +");
        if (words.length == 3 && words[0].equals("accept")) {
            return new Case(words[1], "ok " + words[2]);
        }
        throw new IllegalArgumentException("not a case: " + line);
    }
}
