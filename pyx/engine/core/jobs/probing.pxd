# OpenMP ends the process if it cannot start a thread, so we try first.
from ....base.machine cimport reserve_heap

cdef extern from "pthread.h" nogil:
    ctypedef struct pthread_t:
        pass
    ctypedef struct pthread_attr_t:
        pass
    ctypedef struct pthread_mutex_t:
        pass
    int pthread_attr_init(pthread_attr_t* options)
    int pthread_attr_setstacksize(pthread_attr_t* options, size_t size)
    int pthread_attr_destroy(pthread_attr_t* options)
    int pthread_create(pthread_t* thread, const pthread_attr_t* options,
                       void* (*run)(void*) noexcept nogil, void* argument)
    int pthread_join(pthread_t thread, void** result)
    int pthread_mutex_init(pthread_mutex_t* lock, void* options)
    int pthread_mutex_lock(pthread_mutex_t* lock)
    int pthread_mutex_unlock(pthread_mutex_t* lock)
    int pthread_mutex_destroy(pthread_mutex_t* lock)

cdef enum:
    MAX_THREADS = 256


cdef inline void* wait_at(void* gate) noexcept nogil:
    pthread_mutex_lock(<pthread_mutex_t*>gate)
    pthread_mutex_unlock(<pthread_mutex_t*>gate)
    return NULL


cdef inline int room_for_threads(int wanted, size_t stack) noexcept nogil:
    """All of them, or else half as many as could start. A stack size of 0 is the default."""
    cdef pthread_t[MAX_THREADS] threads
    cdef pthread_attr_t options
    cdef pthread_mutex_t gate  # keeps them all alive at once
    cdef int started = 0, i
    pthread_attr_init(&options)
    if stack:
        pthread_attr_setstacksize(&options, stack)
    reserve_heap(&options)
    pthread_mutex_init(&gate, NULL)
    pthread_mutex_lock(&gate)
    while (started < min(wanted, MAX_THREADS)
           and pthread_create(&threads[started], &options, wait_at, &gate) == 0):
        started += 1
    pthread_mutex_unlock(&gate)
    for i in range(started):
        pthread_join(threads[i], NULL)
    pthread_mutex_destroy(&gate)
    pthread_attr_destroy(&options)
    return started if started == wanted else started // 2
