// Appended to each script. It runs before `main`, and makes all panics read alike.
const _: () = {
    extern "C" fn set_hook() {
        ::std::panic::set_hook(::std::boxed::Box::new(|_| ::std::eprintln!("panicked")));
    }

    #[used]
    #[cfg_attr(target_os = "macos", link_section = "__DATA,__mod_init_func")]
    #[cfg_attr(not(target_os = "macos"), link_section = ".init_array")]
    static BEFORE_MAIN: extern "C" fn() = set_hook;
};
