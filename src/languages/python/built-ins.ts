import { type BuiltIns, listed } from '../shared/diagnostics.ts';

export const builtIns: BuiltIns = {
  everyday: listed(`append extend insert remove pop items update setdefault strip lstrip rstrip lower upper startswith
    endswith splitlines partition rpartition encode decode format isdigit copy count index read write close loads dumps
    discard`),
  methods: listed(`get keys values popitem clear sort reverse add union intersection difference issubset issuperset join
    split rsplit replace find rfind title capitalize casefold center ljust rjust zfill removeprefix removesuffix isalpha
    isalnum isdecimal isnumeric isspace islower isupper hex bit_length to_bytes is_integer isoformat strftime timestamp
    total_seconds group groups groupdict readline readlines`),
};
