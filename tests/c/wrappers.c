/* Results and options hand their parts on without a count, and temporaries go straight into their
   calls. (wrappers.mi) */
static Result_int_String wrappers_digit(mi_String text) {
    Option_int to_int = String_to_int_owned(String_trim(text), 10, line_digit_value);
    if (!to_int.is_some)
        return Result_int_String_make_Err(mi_format("'%S' is no digit", mi_string_upper(text)));
    int64_t value = to_int.value;
    return Result_int_String_make_Ok(value);
}

/* (wrappers.mi) */
static Result_String_String wrappers_code(mi_String first, mi_String second) {
    Result_int_String digit = wrappers_digit(first);
    if (digit.tag == Result_int_String_Err) return Result_String_String_make_Err(digit.as.Err);
    Result_int_String digit_2 = wrappers_digit(second);
    if (digit_2.tag == Result_int_String_Err) return Result_String_String_make_Err(digit_2.as.Err);
    int64_t high = digit.as.Ok;
    int64_t low = digit_2.as.Ok;
    return Result_String_String_make_Ok(mi_format("%02ix:%-3d|%u", high, low,
            (uint64_t)((uint8_t)Option_int_or(String_to_int(first, 10, line_code), 0xff) & 'a')));
}

int main(void) {
    Result_String_String code = wrappers_code(mi_text("1"), mi_text("x"));
    if (code.tag == Result_String_String_Ok) {
        mi_println_owned(code.as.Ok);
    } else {
        mi_printfln("%20S", code.as.Err);
    }
    return 0;
}
