# install.rb PLAN installs each project's third-party gems, and writes the list that link.rb reads.
# Beside PLAN lie debian.sh and, in declared/STATE/N, what declared.rb said of project N in each state of the manifests.
require 'fileutils'
require 'json'
require 'open-uri'
require 'open3'
require 'time'

PLAN = JSON.parse(File.read(ARGV[0]), symbolize_names: true)
SCRATCH = File.dirname(ARGV[0])
WORKSPACE = ENV.fetch('WORKSPACE')
HOME = "#{WORKSPACE}/.lockstep/ruby".freeze
DATE = Time.parse(PLAN[:date])
# Linters, debuggers and the like, which are left out unless a test loads them.
TOOLS = /\A(rubocop|standard|yard|rdoc|sdoc|redcarpet|github|pry|byebug|debug|irb|guard|cucumber|aruba|appraisal|benchmark
  |ruby-prof|stackprof|memory_profiler|rake-compiler|rake_compiler|simplecov|coveralls|codecov|codeclimate|danger|reek|sorbet
  |tapioca|steep|rbs|solargraph|ruby-lsp|overcommit|relish|awesome_print|amazing_print|ruby_memcheck|hoe|jeweler)(\z|[-_])/x.freeze
# Parts of Ruby's library that became gems, which older projects load without naming them.
ONCE_BUILT_IN = %w[base64 bigdecimal csv drb logger matrix minitest mutex_m net-ftp net-smtp observer ostruct power_assert
                   prime racc rake rexml test-unit benchmark].freeze

def warning(text)
  warn "lockstep: warning: #{text}"
end

def relative(path)
  path.delete_prefix("#{WORKSPACE}/")
end

def versions_in(lock)
  File.file?(lock) ? File.read(lock).scan(/^    ([\w.-]+) \(([\w.]+)/).to_h : {}
end

# A folder with a gemspec or a Gemfile.
class Project
  attr_reader :dir, :runners, :own, :gems, :source

  def initialize(planned, index)
    @dir, @runners, @loaded, @demanded = planned.values_at(:dir, :runners, :loaded, :demanded)
    states = %w[head base].map { |state| "#{SCRATCH}/declared/#{state}/#{index}" }.select { |file| File.exist?(file) }
    # An empty file stands for manifests that could not be evaluated, of which only the text is known.
    said = states.map { |file| File.zero?(file) ? planned[:written] : JSON.parse(File.read(file), symbolize_names: true) }
    warning "#{dir}: its gemspec or Gemfile cannot be evaluated, so any version of what it names is taken" if states.any? { |file| File.zero?(file) }
    said << planned[:written] if said.empty?
    @own = said.flat_map { |state| state[:own] }.uniq { |gem| gem[:name] }
    @preloaded = said.flat_map { |state| state.fetch(:loaded, []) }.uniq
    @source = said.first[:source]
    @gems = said.map { |state| merged(state[:gems]) }.reduce { |later, earlier| earlier.merge(later) }
  end

  def checkouts
    own.map { |gem| gem.merge(paths: gem[:paths].map { |path| File.join(dir, path) }) }
  end

  # Its own gems, and what its siblings need to run.
  def third_party
    siblings = [self]
    siblings.each { |one| siblings.concat(PROJECTS.select { |other| one.uses?(other, one == self) } - siblings) }
    inherited = siblings.drop(1).flat_map { |sibling| sibling.gems.values.select { |gem| gem[:needed] } }
    mine = gems.values.reject { |gem| gem[:folder] || (!gem[:needed] && gem[:name] =~ TOOLS && !loads?(gem[:name])) }
    for_tests = runners.map { |name| { name: name, requirements: [], needed: true } }
    (mine + inherited + for_tests).uniq { |gem| gem[:name] }.reject { |gem| gem[:name] == 'bundler' || OURS.include?(gem[:name]) }
  end

  def uses?(other, in_tests)
    other.own.any? { |gem| gems[gem[:name]] && (in_tests || gems[gem[:name]][:needed]) }
  end

  def loads?(name)
    @loaded.include?(name) || @loaded.include?(name.tr('-', '/'))
  end

  # The files of a development gem without which a test cannot load.
  def demanded_of(name)
    return [] if gems.fetch(name, needed: true)[:needed]

    @demanded.select { |file| "#{file}/".start_with?("#{name}/", "#{name.tr('-', '/')}/") }
  end

  def locked
    versions_in("#{WORKSPACE}/#{dir}/Gemfile.lock")
  end

  # What link.rb is told, given the gems that were installed.
  def entry(installed)
    folders = gems.values.select { |gem| gem[:folder] && !OURS.include?(gem[:name]) }
    inside = folders.map { |gem| { name: gem[:name], version: '0', paths: ["#{relative(gem[:folder])}/lib"] } }
    all = ([self] | PROJECTS).flat_map(&:checkouts) + inside + installed + built_in
    described = all.uniq { |gem| gem[:name] }.map do |gem|
      declared = gems.fetch(gem[:name], {})
      gem.merge(groups: declared.fetch(:groups, declared.empty? ? [] : [:development]).map(&:to_sym), require: declared[:require])
    end
    { dir: dir, gems: described, preloaded: @preloaded }
  end

  private

  def merged(gems)
    gems.group_by { |gem| gem[:name] }.transform_values do |same|
      same.reduce(:merge).merge(requirements: same.flat_map { |gem| gem[:requirements] }, needed: same.any? { |gem| gem[:needed] })
    end
  end

  def built_in
    specs = ONCE_BUILT_IN.flat_map { |name| Gem::Specification.find_all_by_name(name) }.reject(&:default_gem?)
    specs.select { |spec| spec.loaded_from.start_with?(RbConfig::CONFIG['rubylibprefix']) }
         .map { |spec| { name: spec.name, version: spec.version.to_s, paths: spec.full_require_paths } }
  end
end

# The registry, through Bundler.
class Registry
  MOST_ROUNDS = 8

  def initialize(url)
    @url = url.chomp('/')
    @releases = {}
  end

  def reachable?
    return false if @url == 'none'

    URI.parse("#{@url}/").open(open_timeout: 20, read_timeout: 20) { true }
  rescue OpenURI::HTTPError => e
    e.io.status.first == '404'
  rescue ArgumentError
    # The address holds a login, which is for Bundler to use.
    true
  rescue StandardError
    false
  end

  def install(project)
    @project = project
    @folder = "#{SCRATCH}/bundles/#{project.dir}"
    FileUtils.mkdir_p(@folder)
    wanted = project.third_party
    from_git = wanted.select { |gem| gem[:git] }.map { |gem| gem[:name] }
    warning "#{project.dir}: a release of its time stands in for the git source of #{from_git.join(', ')}" if from_git.any?
    chosen = installs?(wanted) ? wanted : as_many_as_install(wanted)
    chosen.empty? ? [] : installed
  end

  # A third party can depend on a sibling, and Bundler then installs a release of that.
  def clean_up
    Dir.glob('specifications/*.gemspec', base: "#{HOME}/gems").each do |file|
      spec = Gem::Specification.load("#{HOME}/gems/#{file}")
      FileUtils.rm_rf([spec.full_gem_path, spec.extension_dir, spec.loaded_from]) if OURS.include?(spec.name)
    end
    FileUtils.rm_rf("#{HOME}/gems/cache")
  end

  private

  def as_many_as_install(wanted)
    chosen, optional = wanted.partition { |gem| gem[:needed] }
    abort "#{@project.dir}: its gems cannot be installed\n#{@output}" unless installs?(chosen)
    optional.each do |gem|
      fitting = [gem, gem.merge(requirements: [])].uniq.find { |choice| installs?(chosen + [choice]) }
      chosen << fitting if fitting
      next if fitting == gem

      warning "#{@project.dir}: #{gem[:name]} cannot be installed as asked, so #{fitting ? 'another version is' : 'it is not'} there"
    end
    installs?(chosen) or abort @output
    chosen
  end

  # Bundler knows no dates. So each gem that it chooses too new is capped, and it chooses again.
  def installs?(gems)
    return true if gems.empty?

    asked = gems.to_h { |gem| [gem[:name], gem[:requirements]] }
    return false unless locks?(asked)

    MOST_ROUNDS.times do
      caps = chosen_versions.to_h { |name, version| [name, cap(name, version, asked.fetch(name, []))] }.compact
      capped = caps.transform_values { |cap| ["<= #{cap}"] }
      break if capped.empty?

      tighter = asked.merge(capped) { |_name, old, new| old + new }
      unless locks?(tighter)
        tighter = capped.reduce(asked) do |kept, (name, cap)|
          tried = kept.merge(name => kept.fetch(name, []) + cap)
          locks?(tried) ? tried : kept
        end
      end
      if tighter == asked
        warning "#{@project.dir}: #{capped.keys.join(', ')} could only be had from after the change"
        break
      end
      locks?(asked = tighter)
    end
    locks?(asked) && bundle('install')
  end

  def locks?(asked)
    lines = asked.map { |name, requirements| "gem #{[name, *requirements].map(&:inspect).join(', ')}" }
    text = ["source #{@url.inspect}", *lines].join("\n")
    return true if @locked == [@folder, text]

    File.write("#{@folder}/Gemfile", text)
    FileUtils.rm_f("#{@folder}/Gemfile.lock")
    @locked = bundle('lock') && [@folder, text]
  end

  def chosen_versions
    versions_in("#{@folder}/Gemfile.lock").transform_values { |version| Gem::Version.new(version) }
  end

  # The version that the project's lock file has, or else the newest of its time. Nil unless the chosen one is newer.
  def cap(name, chosen, requirements)
    versions = @project.locked[name] ? [@project.locked[name]] : releases_of(name)
    allowed = Gem::Requirement.new(requirements)
    best = versions.map { |version| Gem::Version.new(version) }.select { |version| allowed.satisfied_by?(version) }.max
    best if best && best < chosen
  end

  def releases_of(name)
    @releases[name] ||= begin
      all = JSON.parse(URI.parse("#{@url}/api/v1/versions/#{name}.json").read)
      all.select { |release| !release['prerelease'] && Time.parse(release['created_at']) <= DATE }.map { |release| release['number'] }
    rescue StandardError
      warning "the registry gives no dates for some gems, so they are today's" unless @warned
      @warned = []
    end
  end

  def installed
    list = 'puts JSON.generate(Bundler.load.specs.map { |spec| [spec.name, spec.version.to_s, spec.full_require_paths] })'
    ruby('-rbundler', '-e', "Bundler.load.specs; require 'json'; #{list}") or abort @output
    gems = JSON.parse(@output.lines.last).reject { |name,| name == 'bundler' || OURS.include?(name) }
    gems.map { |name, version, paths| { name: name, version: version, paths: paths.map { |path| relative(path) } } }
  end

  def bundle(*arguments)
    start = 'Bundler.with_friendly_errors { require "bundler/cli"; Bundler::CLI.start(ARGV, debug: true) }'
    ruby('-rbundler', '-rbundler/friendly_errors', '-e', start, '--', *arguments)
  end

  def ruby(*arguments)
    env = {
      'BUNDLE_GEMFILE' => "#{@folder}/Gemfile", 'BUNDLE_USER_HOME' => "#{SCRATCH}/bundler", 'BUNDLE_APP_CONFIG' => @folder,
      'BUNDLE_SILENCE_ROOT_WARNING' => '1', 'GEM_HOME' => "#{HOME}/gems", 'GEM_PATH' => "#{HOME}/gems",
      'GEM_SPEC_CACHE' => "#{SCRATCH}/specs"
    }
    @output, status = Open3.capture2e(env, RbConfig.ruby, *arguments, chdir: @folder)
    status.success?
  end
end

# Debian's builds of the gems, at whatever version a release of Debian has.
class Debian
  def initialize(release, is_own)
    @release = release
    packages = run('list', release, 'ruby').lines.map(&:split)
    # Compiled code fits only the Ruby of its own release.
    is_fit = is_own && RbConfig::CONFIG['prefix'] == '/usr'
    usable = packages.select { |_name, machine| machine == 'all' || is_fit }.map(&:first)
    @offered = usable.grep_v(/\A(lib)?ruby[\d.]*(-dev|-doc)?\z|\A(ruby-)?(rubygems|bundler)/) - OURS.flat_map { |name| spellings(name) }
  end

  def self.run(*arguments)
    output, status = Open3.capture2({ 'DEBIAN_STATE' => "#{SCRATCH}/debian" }, 'sh', "#{SCRATCH}/debian.sh", *arguments)
    status.success? ? output : raise(IOError, "Debian's packages could not be fetched")
  end

  def install(project)
    @root = "#{HOME}/debian/#{project.dir.tr('/', '+')}"
    FileUtils.rm_rf(@root)
    found = project.third_party.to_h { |gem| [gem[:name], (spellings(gem[:name]) & @offered).first] }
    File.write("#{SCRATCH}/offered", @offered.join("\n"))
    run('unpack', @release, @root, "#{SCRATCH}/offered", *found.values.compact)
    @missing = found.reject { |name, package| package || Gem::Specification.find_all_by_name(name).any?(&:default_gem?) }.keys
    @emptied = @missing.flat_map { |name| project.demanded_of(name) }.select { |file| Gem.find_files(file).empty? }
    @emptied.map { |file| "#{@root}/usr/lib/ruby/vendor_ruby/#{file}.rb" }.reject { |file| File.exist?(file) }.each do |file|
      FileUtils.mkdir_p(File.dirname(file))
      File.write(file, '')
    end
    unpacked
  end

  def explain(project, gems)
    versions = gems.select { |gem| project.gems[gem[:name]] }.map { |gem| "#{gem[:name]} #{gem[:version]}" }
    warning "#{project.dir}: RubyGems cannot be reached, so its gems are those of Debian #{@release}, whatever it asks for" +
            (versions.any? ? ": #{versions.join(', ')}" : '')
    warning "#{project.dir}: Debian #{@release} has no #{@missing.join(', ')} for this Ruby" if @missing.any?
    warning "#{project.dir}: an empty file stands in for #{@emptied.join(', ')}" if @emptied.any?
  end

  private

  def run(*arguments)
    Debian.run(*arguments)
  end

  def spellings(name)
    plain = name.downcase.tr('_', '-')
    ["ruby-#{plain}", plain, "ruby-#{plain.sub(/-?(ruby|rb)\z/, '')}"]
  end

  def unpacked
    specs = Dir.glob('usr/{share,lib/*}/rubygems-integration/*/specifications/*.gemspec', base: @root)
    loose = Dir.glob('usr/lib/{ruby/vendor_ruby,*/ruby/vendor_ruby/*}/', base: @root).map { |dir| "#{@root}/#{dir.chomp('/')}" }
    gems = specs.map { |file| Gem::Specification.load("#{@root}/#{file}") }.compact.map do |spec|
      compiled = Dir.glob("#{spec.base_dir}/extensions/*/*/#{spec.full_name}")
      paths = (spec.full_require_paths + compiled).uniq.select { |path| File.directory?(path) }
      { name: spec.name, version: spec.version.to_s, paths: (paths.empty? ? loose : paths).map { |path| relative(path) } }
    end
    gems + [{ name: 'debian', version: '0', paths: loose.map { |path| relative(path) } }]
  end
end

def publish(entries)
  File.binwrite("#{HOME}/projects", Marshal.dump(entries))
end

# Nil if its runners start before the change, and else what they say. One may be built on a sibling, and be too new for that.
def fault_of(project, gems)
  return unless project.runners.include?('rspec')

  publish([project.entry(gems)])
  example = 'RSpec.describe(1) { it { expect(double(a: 1).a).to eq(1) } }; exit RSpec::Core::Runner.run(%w[-O /dev/null --default-path none])'
  output, status = Open3.capture2e("#{HOME}/bin/ruby", '-rrspec/core', '-e', example, chdir: SCRATCH)
  (output.lines.grep(/Error/).first || output).strip.tr("\n", ' ') unless status.success?
end

# The join is real, whatever the runner needs, where a dependant's own patch loads the same new file.
def excused?(fault)
  PLAN[:shared].any? { |file| fault.include?("cannot load such file -- #{WORKSPACE}/#{file} ") }
end

def from_debian(project)
  own = File.read('/etc/os-release')[/^VERSION_CODENAME=(\w+)/, 1]
  faults = Debian.run('releases').split.map do |release|
    debian = Debian.new(release, release == own)
    gems = debian.install(project)
    fault = fault_of(project, gems)
    next "with Debian #{release}'s gems, RSpec does not start before the change: #{fault}" if fault && !excused?(fault)

    debian.explain(project, gems)
    return gems
  rescue IOError => e
    "#{release}: #{e.message}"
  end
  abort ["#{project.dir}: RubyGems cannot be reached, and Debian's gems will not do", *faults].join("\n")
end

PROJECTS = PLAN[:projects].each_with_index.map { |planned, index| Project.new(planned, index) }
OURS = PROJECTS.flat_map(&:own).map { |gem| gem[:name] }

registries = Hash.new { |known, url| known[url] = Registry.new(url).then { |registry| registry if registry.reachable? } }
entries = PROJECTS.zip(PLAN[:projects]).map do |project, planned|
  next project.entry([]) if !planned[:tested] || project.third_party.empty?

  registry = registries[ENV['LOCKSTEP_MIRROR_RUBYGEMS'] || project.source || Gem.default_sources.first]
  gems = registry ? registry.install(project) : from_debian(project)
  fault = fault_of(project, gems)
  problem = "#{project.dir}: RSpec does not start before the change, so every test seems to need it: #{fault}"
  excused?(fault) ? warning(problem) : abort(problem) if fault
  project.entry(gems)
end
registries.values.compact.each(&:clean_up)
publish(entries)
