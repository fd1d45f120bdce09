# Stands for the compiler $real. $home, $ccache and $lenient are set above this text.
# shellcheck shell=sh disable=SC2154,SC2086 # $lenient, $system and $ccache are lists, which may be empty.
[ -e "$home/optimise" ] && optimise=true || optimise=false
compiles=false system=
for word; do
  shift
  case $word in
    -c) compiles=true ;;
    *.c | *.cc | *.cpp | *.cxx) compiles=true ;;
    -Werror=implicit*) ;;
    # These come last: a library that was installed for the project needs its own OpenSSL, say, and not the machine's.
    -L/usr/lib | -L/usr/lib64 | -L/usr/lib/*-linux-gnu | -L/usr/local/lib) system="$system $word" && continue ;;
    # This compiler may be years younger than the code, and warn of more.
    -Werror | -Werror=* | -pedantic-errors) continue ;;
    -O | -O[0-9sgz] | -Ofast | -g | -g[0-3] | -ggdb* | -flto | -flto=*) $optimise || continue ;;
  esac
  set -- "$@" "$word"
done
$compiles || [ $# -gt 2 ] || exec "$real" "$@" $system

for prefix in "$home"/../toolchains/c-library-*; do
  [ -d "$prefix" ] || continue
  set -- "$@" -idirafter "$prefix/include" "-L$prefix/lib" "-Wl,-rpath,$prefix/lib"
done

# During setup, the proof learns which files the dependants of a library are compiled from.
if $compiles && [ -d "$home/journal" ] && [ -z "${LOCKSTEP_C_UNWATCHED-}" ]; then
  entry=$(mktemp "$home/journal/XXXXXXXX")
  "$real" "$@" -M -MF "$entry" </dev/null >/dev/null 2>&1
  printf '%s\n%s\n' "${LOCKSTEP_C_BUILDING-}" "$PWD" >"$entry.place"
fi

# The cache goes by content. Times say nothing here, since a cell's files are all laid down just before its build.
export CCACHE_DIR="$home/cache" CCACHE_COMPILERCHECK=none CCACHE_NOINODECACHE=1 CCACHE_NOSTATS=1
export CCACHE_SLOPPINESS=include_file_mtime,include_file_ctime
# A build system that calls ccache itself is told not to cache, since that would go past this script.
unset CCACHE_DISABLE
exec $ccache "$real" -fPIC $lenient "$@" $system
