import { type BuiltIns, listed } from '../shared/diagnostics.ts';

export const builtIns: BuiltIns = {
  everyday: listed('len iter unwrap clone to_string collect is_empty contains'),
  methods: listed(`into_iter iter_mut map filter filter_map flat_map flatten fold find any all count sum max min rev zip
    enumerate skip take next last first push pop insert remove extend sort join get keys values expect unwrap_or
    unwrap_or_else unwrap_or_default and_then map_err ok_or is_some is_none is_ok is_err as_ref as_str as_bytes to_owned
    to_vec into trim split lines chars parse replace starts_with ends_with to_lowercase to_uppercase abs pow`),
};
