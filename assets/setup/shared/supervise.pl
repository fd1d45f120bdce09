#!/usr/bin/env perl
# lockstep-supervise FILE COMMAND... runs the tests of one file, and adds a JUnit report to the folder $REPORT.
# With an empty FILE, each test's name begins with its class and ::.
# A test that hangs or ends its process fails, and the command is started again for those that are left.
#
# The command appends lines to the file $LOCKSTEP_EVENTS, and leaves out the tests that the file $LOCKSTEP_DONE lists,
# or at least those in $LOCKSTEP_FATAL, which hung or ended it.
# Tabs part the fields, in which \, tab and newline are written as \\, \t and \n.
#   plan NAME GROUP    start NAME    passed NAME    skipped NAME    failed NAME TEXT    unreached NAME TEXT
# A command that has no plan may say `within NAME`: that is blamed if it ends badly while no test runs. NAME may be empty.
# It uses only what Debian's perl-base has.
use strict;
use warnings;
use POSIX qw(WNOHANG);

my $MOST_RUNS = 21;
my $LONGEST_OUTPUT = 6000;
my ($file, @command) = @ARGV;
my $test_seconds = $ENV{LOCKSTEP_TEST_SECONDS} || 90;
my $load_seconds = $ENV{LOCKSTEP_LOAD_SECONDS} || 2 * $test_seconds;
my $folder = $ENV{REPORT} or die "REPORT is not set\n";
my $scratch = "$folder.$$";
my (@names, %group, %outcome, @fatal, @workers, $worker);

sub spill {
  my ($path, $text) = @_;
  open(my $out, '>', $path) or die "$path: $!\n";
  print $out $text;
  close $out or die "$path: $!\n";
}

sub note {
  my ($name, $group) = @_;
  push @names, $name unless exists $group{$name};
  $group{$name} //= $group // '';
}

sub start_worker {
  spill("$scratch.events", '');
  spill("$scratch.done", join '', map { "$_\n" } keys %outcome);
  spill("$scratch.fatal", join '', map { "$_\n" } @fatal);
  $worker = fork // die "fork: $!\n";
  return push @workers, $worker if $worker;
  setpgrp;
  @ENV{qw(LOCKSTEP_EVENTS LOCKSTEP_DONE LOCKSTEP_FATAL)} = map { "$scratch.$_" } qw(events done fatal);
  delete $ENV{REPORT};
  open(STDIN, '<', '/dev/null') && open(STDOUT, '>', "$scratch.output") && open(STDERR, '>&', \*STDOUT);
  exec { $command[0] } @command or POSIX::_exit(127);
}

# Gives how the worker ended, which is '' if well, and the tests that were running then.
sub watch_worker {
  open(my $events, '<', "$scratch.events") or die "$scratch.events: $!\n";
  my ($unread, $heard, $ending, $within, %running) = ('', time);
  until (defined $ending) {
    select undef, undef, undef, 0.02;
    if (waitpid($worker, WNOHANG) != 0) {
      $ending = $? & 127 ? 'was killed by signal ' . ($? & 127) : $? ? 'ended with status ' . ($? >> 8) : '';
    }
    1 while sysread $events, $unread, 65536, length $unread;
    for my $line (split /\n/, substr($unread, 0, rindex($unread, "\n") + 1, '')) {
      my ($event, $name, $text) = split /\t/, $line, 3;
      next unless defined $name;
      $heard = time;
      if ($event eq 'within') { $within = $name; next }
      note($name, $event eq 'plan' ? $text : undef);
      next if $event eq 'plan';
      if ($event eq 'start') { $running{$name} = 1; next }
      delete $running{$name};
      $outcome{$name} = [$event, unescaped($text // '')] if !$outcome{$name} || $outcome{$name}[0] eq 'passed';
    }
    my $limit = %running ? $test_seconds : $load_seconds;
    $ending //= "timed out after $limit s" if time - $heard > $limit;
  }
  return ($ending, keys %running) if %running || !$ending || !$within;
  note($within);
  return ($ending, $within);
}

# With them go the servers that their tests started, whose ports the next run needs.
sub end_workers {
  for my $pid (splice @workers) {
    kill KILL => -$pid;
    waitpid $pid, 0;
  }
}

sub output {
  open(my $in, '<', "$scratch.output") or return '';
  my $size = -s $in;
  my $half = $LONGEST_OUTPUT / 2;
  read($in, my $start, $half);
  seek $in, -$half, 2 if $size > $LONGEST_OUTPUT;
  read($in, my $end, $half);
  return $start . ($size > $LONGEST_OUTPUT ? "\n[...]\n" : '') . $end;
}

sub unescaped {
  my %meaning = (t => "\t", n => "\n");
  return $_[0] =~ s/\\(.)/$meaning{$1} || $1/ger;
}

sub xml {
  return $_[0] =~ s/\e\[[\d;]*m|[\x00-\x08\x0b-\x1f]//gr =~ s/([&<>"\t\n])/'&#' . ord($1) . ';'/ger;
}

sub testcase {
  my ($name) = @_;
  my ($event, $text) = @{ $outcome{$name} // ['unreached', 'Too many tests before it hung or ended their process.'] };
  my $inside =
      $event eq 'passed'    ? ''
    : $event eq 'skipped'   ? '<skipped/>'
    : $event eq 'unreached' ? '<error message="failed on setup with ">' . xml($text) . '</error>'
    :                         '<failure>' . xml($text) . '</failure>';
  my ($class, $title) = $file eq '' ? split(/::/, unescaped($name), 2) : ($file, unescaped($name));
  return sprintf qq(<testcase classname="%s" name="%s">%s</testcase>\n), xml($class), xml($title), $inside;
}

$SIG{$_} = sub { end_workers(); exit 130 } for qw(INT TERM HUP);
my $unloaded = '';
for my $run (1 .. $MOST_RUNS) {
  my $known = keys %outcome;
  start_worker();
  my ($ending, @running) = watch_worker();
  my $output = output();
  print $output;
  # A helper that starts a server may give up on it too soon on a busy machine, and finds it running the next time.
  if ($run == 1 && $file ne '' && !@names && $ending =~ /^ended/ && kill 0 => -$worker) {
    sleep 3;
    next;
  }
  end_workers();
  my $why = 'The process ' . ($ending || 'ended');
  $outcome{$_} = ['failed', "$why in this test.\n$output"] for @running;
  push @fatal, @running;
  $unloaded = "$why.\n$output" if !@names && $ending;
  next if @running;
  my @left = grep { !$outcome{$_} } @names or last;
  next if keys %outcome > $known;
  # What prepares the next group of tests stands in the way.
  $outcome{$_} = ['unreached', "$why before this test.\n$output"] for grep { $group{$_} eq $group{ $left[0] } } @left;
  last unless grep { !$outcome{$_} } @left;
}
unlink map { "$scratch.$_" } qw(events done fatal output);

my $cases = join '', map { testcase($_) } @names;
$cases .= sprintf qq(<testcase name="%s"><error message="collection failure">%s</error></testcase>\n), xml($file || 'all'), xml($unloaded)
  if $unloaded;
mkdir $folder;
my $number = 1;
$number++ while -e "$folder/$number.xml";
spill("$folder/$number.xml", "<testsuite>\n$cases</testsuite>\n");
exit($unloaded || grep({ !$outcome{$_} || $outcome{$_}[0] !~ /passed|skipped/ } @names) ? 1 : 0);
