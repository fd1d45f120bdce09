<?php
// install.php PLAN gives each project a vendor folder with its third-party packages, and an autoloader for the checkouts.
// Beside PLAN lie dates.php and debian.sh.
$plan = json_decode(file_get_contents($argv[1]), true);
define('SCRATCH', dirname($argv[1]));
define('WORKSPACE', getenv('WORKSPACE'));
const UNREACHABLE = '/curl error \d+|could not be (downloaded|fully loaded)|getaddrinfo|Connection (refused|timed out)/';

function warning($text)
{
    fwrite(STDERR, "lockstep: warning: $text\n");
}

function fail($text)
{
    fwrite(STDERR, "$text\n");
    exit(1);
}

function words(array $words)
{
    return implode(' ', array_map('escapeshellarg', $words));
}

function save($file, $text)
{
    is_dir(dirname($file)) || mkdir(dirname($file), 0777, true);
    file_put_contents($file, $text);
}

function debian(...$arguments)
{
    exec(words(['env', 'DEBIAN_STATE=' . SCRATCH . '/debian', 'sh', SCRATCH . '/debian.sh']) . ' ' . words($arguments), $lines, $status);
    return $status === 0 ? $lines : fail("Debian's packages could not be fetched");
}

function debian_release()
{
    return explode(' ', debian('releases')[0])[0];
}

/** Debian's libraries that are written in PHP alone. */
function debian_offers()
{
    $rows = preg_grep('/^(?!php[\d.]*(-(common|cli|pear|xml|mbstring|curl|intl|json|zip))? )\S+ all /', debian('list', debian_release(), 'php'));
    return preg_replace('/ .*/', '', $rows);
}

/** Unpacks packages, and mends their autoloaders, which look for each other in the system's folder. Gives those files. */
function debian_unpack($root, array $offered, array $packages)
{
    save(SCRATCH . '/offered', implode("\n", $offered));
    debian('unpack', debian_release(), $root, SCRATCH . '/offered', ...array_values($packages));
    $shared = "$root/usr/share/php";
    $loaders = [];
    foreach (new RecursiveIteratorIterator(new RecursiveDirectoryIterator($shared)) as $file) {
        if (preg_match('/^autoload\.php$/i', $file->getFilename())) {
            $loaders[] = substr($file, strlen("$shared/"));
        }
    }
    sort($loaders);
    foreach ($loaders as $loader) {
        $text = str_replace('/usr/share/php/', '', file_get_contents("$shared/$loader"));
        save("$shared/$loader", $text);
        // That of a sibling is missing, and must stay so.
        preg_match_all('~^\s*require(?:_once)?[ (]*[\'"](\w[\w/.-]*/autoload\.php)~mi', $text, $found);
        foreach ($found[1] as $other) {
            is_file("$shared/$other") || save("$shared/$other", "<?php\n");
        }
    }
    return $loaders;
}

/** The words that start Composer. The official image of PHP has neither it nor unzip. */
function composer()
{
    static $command;
    if ($command) {
        return $command;
    }
    if ($found = exec('command -v composer')) {
        return $command = [$found];
    }
    $root = SCRATCH . '/composer';
    debian_unpack($root, debian_offers(), ['composer', 'unzip']);
    $php = [PHP_BINARY, '-d', "include_path=$root/usr/share/php", "$root/usr/bin/composer"];
    return $command = array_merge(['env', 'PATH=' . getenv('PATH') . ":$root/usr/bin"], $php);
}

/** Gives what Composer said if it failed, and null if not. */
function update(array $project, array $required, $date, array $options)
{
    $folder = SCRATCH . "/projects/{$project['dir']}";
    $mirror = getenv('LOCKSTEP_MIRROR_PACKAGIST');
    $manifest = [
        'require' => (object) $required,
        'replace' => (object) array_fill_keys($project['replaced'], '*'),
        'provide' => (object) array_fill_keys($project['provided'], '*'),
        'minimum-stability' => $project['stability'],
        'prefer-stable' => true,
        'repositories' => $mirror ? [['type' => 'composer', 'url' => $mirror], ['packagist' => false]] : [],
        'autoload' => ['classmap' => ['dates.php']],
        'scripts' => (object) ($date ? ['pre-pool-create' => 'LockstepDates::filter'] : []),
        'config' => [
            'vendor-dir' => WORKSPACE . "/{$project['dir']}/vendor",
            'secure-http' => strpos((string) $mirror, 'http:') !== 0,
            'platform-check' => false,
            'audit' => ['block-insecure' => false],
        ],
    ];
    save("$folder/composer.json", json_encode($manifest));
    save("$folder/limits.json", json_encode($project['locked'] + ['*' => $date]));
    copy(SCRATCH . '/dates.php', "$folder/dates.php");
    $env = ['env', 'COMPOSER_HOME=' . SCRATCH . '/home', 'COMPOSER_ALLOW_SUPERUSER=1', 'COMPOSER_NO_AUDIT=1'];
    $arguments = ['update', "--working-dir=$folder", '--no-interaction', '--no-plugins', '--no-progress', '--prefer-dist'];
    exec(words(array_merge($env, composer(), $arguments, $options)) . ' 2>&1', $lines, $status);
    return $status === 0 ? null : implode("\n", $lines);
}

/** False if the registry cannot be reached. */
function from_registry(array $project, $date)
{
    $all = $project['essential'] + $project['optional'];
    $anyPlatform = ['--ignore-platform-reqs'];
    $left = implode(', ', array_keys($project['optional']));
    $attempts = [
        [$all, $date, [], null],
        [$all, $date, $anyPlatform, 'some of its packages are not meant for this PHP, or lack an extension'],
        [$project['essential'], $date, $anyPlatform, "these could not be installed with the rest: $left"],
        [$all, null, [], "no packages of its time fit together, so they are today's"],
    ];
    foreach ($attempts as [$required, $limit, $options, $caveat]) {
        $fault = update($project, $required, $limit, $options);
        if ($fault === null) {
            $caveat && warning("{$project['dir']}: $caveat");
            $vendor = WORKSPACE . "/{$project['dir']}/vendor";
            return rename("$vendor/autoload.php", "$vendor/third-party.php");
        }
        if (preg_match(UNREACHABLE, $fault)) {
            return false;
        }
        $first = $first ?? $fault;
    }
    fail("{$project['dir']}: its packages cannot be installed\n$first");
}

/** What Debian may call the package vendor/name, the likeliest first. */
function spellings($package)
{
    [$vendor, $name] = preg_replace('/^php-|-php$/', '', explode('/', strtr($package, '_.', '--')));
    return $package === 'phpunit/phpunit' ? ['phpunit'] : ["php-$vendor-$name", "php-$name", "phpunit-$name"];
}

function from_debian(array $project)
{
    $ours = array_merge([], ...array_map('spellings', $project['replaced']));
    $offered = array_diff(debian_offers(), $ours);
    $found = [];
    foreach (array_keys($project['essential'] + $project['optional']) as $name) {
        $found[$name] = current(array_intersect(spellings($name), $offered));
    }
    $vendor = WORKSPACE . "/{$project['dir']}/vendor";
    $loaders = debian_unpack("$vendor/debian", $offered, array_filter($found));
    save("$vendor/third-party.php", '<?php
set_include_path(".:" . __DIR__ . "/debian/usr/share/php");
foreach (' . var_export($loaders, true) . ' as $loader) require_once __DIR__ . "/debian/usr/share/php/$loader";
');
    save("$vendor/bin/phpunit", '#!/usr/bin/env php
<?php
define("PHPUNIT_COMPOSER_INSTALL", dirname(__DIR__) . "/autoload.php");
require PHPUNIT_COMPOSER_INSTALL;
class_exists("PHPUnit\TextUI\Command") ? PHPUnit\TextUI\Command::main() : exit((new PHPUnit\TextUI\Application())->run($argv));
');
    chmod("$vendor/bin/phpunit", 0755);
    $release = debian_release();
    warning("{$project['dir']}: Packagist cannot be reached, so its packages are those of Debian $release, whatever it asks for");
    if ($missing = array_keys($found, false, true)) {
        warning("{$project['dir']}: Debian $release has no " . implode(', ', $missing));
    }
}

$reachable = getenv('LOCKSTEP_MIRROR_PACKAGIST') !== 'none';
$loaded = preg_replace(['/ /', '/^/'], ['-', 'ext-'], get_loaded_extensions());
foreach ($plan['projects'] as $project) {
    if ($lacking = array_udiff($project['extensions'], $loaded, 'strcasecmp')) {
        warning("{$project['dir']}: this PHP lacks " . implode(', ', $lacking) . ', so some tests may be skipped or fail');
    }
    $reachable = $reachable && from_registry($project, $plan['date']);
    $reachable || from_debian($project);
    $vendor = WORKSPACE . "/{$project['dir']}/vendor";
    $linked = var_export(array_intersect_key($project, array_flip(['dir', 'siblings', 'forTests'])), true);
    $up = substr_count($project['dir'], '/') + 2;
    save("$vendor/autoload.php", "<?php\nrequire_once dirname(__DIR__, $up) . '/.lockstep/php/link.php';\nreturn LockstepLoader::start($linked);\n");
    // The folder stays out of a patch, whether or not the project ignores it.
    save("$vendor/.gitignore", "*\n");
    exec(words([PHP_BINARY, "$vendor/bin/phpunit", '--help']) . ' 2>&1', $help, $status);
    $status === 0 || fail("{$project['dir']}: PHPUnit does not start before the change\n" . implode("\n", $help));
    save("$vendor/bin/phpunit.help", implode("\n", $help));
    $help = [];
}
