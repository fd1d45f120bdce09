# with_manifests STATE FILE... calls `download STATE` with those files of $manifests laid over the checkouts.
# shellcheck disable=SC2154 # The script that embeds this one sets $manifests.
with_manifests() {
  state=$1 && shift
  for file; do
    [ ! -e "$file" ] || mv "$file" "$manifests/$file.base"
    mkdir -p "${file%/*}" && cp "$manifests/$file" "$file"
  done
  (download "$state")
  for file; do
    rm "$file"
    if [ -e "$manifests/$file.base" ]; then mv "$manifests/$file.base" "$file"; else rmdir -p "${file%/*}" 2>/dev/null || :; fi
  done
}
