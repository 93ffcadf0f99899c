/* A library that uses CUDA in its constructor, so with the loader's lock held by dlopen(). */
void plugin_work(void); /* The program's. */

__attribute__((constructor)) static void loaded(void)
{
    plugin_work();
}
