# run-tests.rb rspec|load FILE runs one file's tests in a fixed order, and tells lockstep-supervise of each.
module LockstepEvents
  FILE = File.open(ENV.delete('LOCKSTEP_EVENTS'), 'ab')
  FILE.sync = true
  DONE = File.binread(ENV.delete('LOCKSTEP_DONE')).split("\n").to_h { |name| [name, true] }
  ENV.delete('LOCKSTEP_FATAL')
  PID = Process.pid
  ESCAPES = { '\\' => '\\\\', "\t" => '\t', "\n" => '\n' }.freeze
  MOST_FRAMES = 25
  @uses = Hash.new(0)

  class << self
    def tell(*fields)
      FILE.write("#{fields.map { |field| escaped(field) }.join("\t")}\n") if Process.pid == PID
    end

    # Announces a test, and gives its name: the same in every run, and no other test's. Nil if it has been run.
    def plan(group, title)
      name = [group, title].map { |text| text.to_s.b }.reject(&:empty?).join(' > ').gsub(/0x\h{8,16}/, '0x*')
      name += " (#{@uses[name]})" if (@uses[name] += 1) > 1
      return if DONE[escaped(name)]

      tell('plan', name, group)
      name
    end

    def describe(error)
      frames = Array(error.backtrace).grep_v(%r{/\.lockstep/|\A<internal:}).first(MOST_FRAMES)
      parts = error.respond_to?(:all_exceptions) ? error.all_exceptions.map { |each| describe(each) } : []
      ["#{error.class}: ".b + error.message.to_s.b, *frames.map { |frame| "    from #{frame}".b }, *parts].join("\n")
    end

    private

    def escaped(field)
      field.to_s.b.gsub(/[\\\t\n]/, ESCAPES)
    end
  end
end

class LockstepRSpec
  def self.run(file)
    require 'rspec/core'
    events = %i[start example_started example_passed example_pending example_failed]
    RSpec::Core::Formatters.register(self, *events)
    $0 = 'rspec'
    exit RSpec::Core::Runner.run(%W[--order defined --no-color --format progress --format #{name} ./#{file}]).to_i
  end

  def initialize(_output)
    @names = {}.compare_by_identity
  end

  def start(_notification)
    RSpec.world.example_groups.flat_map(&:descendants).each do |group|
      titles = group.parent_groups.reverse.map(&:description).join(' > ')
      RSpec.world.filtered_examples[group].select! do |example|
        # RSpec names an example that has no title after its last matcher, which depends on how far it got.
        title = example.metadata[:description].to_s
        title = "example #{group.examples.index(example) + 1}" if title.empty?
        @names[example] = LockstepEvents.plan(titles, title)
      end
    end
  end

  def example_started(notification)
    tell('start', notification)
  end

  def example_passed(notification)
    tell('passed', notification)
  end

  def example_pending(notification)
    tell('skipped', notification)
  end

  def example_failed(notification)
    error = notification.example.execution_result.exception
    is_of_group = Array(error.backtrace).any? { |frame| frame.include?('run_before_context_hooks') }
    tell(is_of_group ? 'unreached' : 'failed', notification, LockstepEvents.describe(error))
  end

  private

  # A test may run examples of its own making.
  def tell(event, notification, *text)
    name = @names[notification.example]
    LockstepEvents.tell(event, name, *text) if name
  end
end

module LockstepMinitest
  NAMES = {}

  def self.watch
    # Minitest seeds its shuffle only as it runs.
    Minitest.seed = 1 if Minitest.respond_to?(:seed=)
    Minitest::Runnable.runnables.select { |group| group <= Minitest::Test }.each do |group|
      NAMES[group] = group.runnable_methods.sort.to_h do |method|
        # A spec's number changes with the tests that are defined before it.
        [method, LockstepEvents.plan(group.name.to_s, method.to_s.sub(/\Atest_\d{4}_/, ''))]
      end.compact
    end
    NAMES.each_key do |group|
      group.prepend(Module.new { define_method(:run) { LockstepMinitest.around(self, group) { super() } } })
      group.singleton_class.prepend(Module.new { define_method(:runnable_methods) { NAMES[self]&.keys || super() } })
    end
    ARGV.replace(%w[--seed 1])
    Minitest.autorun
  end

  def self.around(test, group)
    name = test.instance_of?(group) && NAMES[group][test.name]
    return yield unless name

    LockstepEvents.tell('start', name)
    result = yield
    skips, faults = test.failures.partition { |failure| failure.is_a?(Minitest::Skip) }
    text = faults.map { |fault| LockstepEvents.describe(fault.error) }.join("\n")
    LockstepEvents.tell(faults.any? ? 'failed' : skips.any? ? 'skipped' : 'passed', name, text)
    result
  end
end

module LockstepTestUnit
  NAMES = {}.compare_by_identity

  def self.watch
    Test::Unit::TestSuite.prepend(Suite)
    Test::Unit::TestCase.prepend(Case)
    ARGV.clear
  end

  def self.plan(suite)
    suite.tests.select! do |test|
      next plan(test) if test.is_a?(Test::Unit::TestSuite)

      NAMES[test] = LockstepEvents.plan(test.class.name, test.name.delete_suffix("(#{test.class.name})"))
    end
    suite.tests.any?
  end

  module Suite
    def run(*, **)
      LockstepTestUnit.plan(self) if NAMES.empty?
      super
    end
  end

  module Case
    def run(result, *, **)
      return super unless NAMES[self]

      known = result.faults.length
      LockstepEvents.tell('start', NAMES[self])
      super.tap do
        faults = result.faults.drop(known).grep_v(Test::Unit::Notification)
        is_skip = faults.all? { |fault| fault.is_a?(Test::Unit::Omission) || fault.is_a?(Test::Unit::Pending) }
        event = faults.empty? ? 'passed' : is_skip ? 'skipped' : 'failed'
        LockstepEvents.tell(event, NAMES[self], faults.map(&:long_display).join("\n"))
      end
    end
  end
end

runner, file = ARGV.shift(2)
# In one cell a file may not be there.
exit unless File.exist?(file)
require 'bundler/setup' if defined?(LockstepLink)
LockstepRSpec.run(file) if runner == 'rspec'

require File.expand_path(file)
LockstepTestUnit.watch if defined?(Test::Unit::TestSuite)
LockstepMinitest.watch if defined?(Minitest::Test) && Minitest::Runnable.runnables.any? { |group| group.methods_matching(/^test_/).any? }
