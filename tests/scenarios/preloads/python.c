/* Makes a program look like Python to the recorder. */
int Py_IsInitialized(void);

int Py_IsInitialized(void)
{
    return 1;
}
